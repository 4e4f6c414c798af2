#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/location.hpp"
#include "core/base/text.hpp"
#include "core/data/number.hpp"

namespace clrun {

/// A JSON value that knows where it was written. Members keep their order.
struct Json {
  enum class Kind { null, boolean, number, string, list, object };

  Kind kind = Kind::null;
  Location location;
  std::string name;  ///< Its key, if it is a member of an object.
  Location name_location;
  std::string text;  ///< A string's value, or a number's spelling.
  Number number;     ///< A boolean is 0 or 1.
  std::vector<Json> items;
  size_t end = 0;  ///< The offset after its last character.

  [[nodiscard]] const Json* find(std::string_view key) const { return find_named(items, key); }
  /// The place of a string's first character.
  [[nodiscard]] Location inside() const { return {location.file, location.offset + (kind == Kind::string ? 1 : 0)}; }

  // These refuse a value of another kind.
  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::vector<Json>& list() const;
  [[nodiscard]] const std::vector<Json>& members() const;
  /// A member that must be there.
  [[nodiscard]] const Json& at(std::string_view key) const;
  /// A list's items, or any other value as the only one.
  [[nodiscard]] std::span<const Json> one_or_many() const {
    return kind == Kind::list ? std::span(items) : std::span(this, 1);
  }

  /// Refuses an object with a key that is not among `keys`, and suggests the nearest.
  void allow(const Strings& keys) const;
  [[noreturn]] void refuse_kind(std::string_view wanted) const;
};

/// Reads JSON with comments. A key that is repeated is refused.
Json parse_json(const std::shared_ptr<const TextFile>& file);

}  // namespace clrun
