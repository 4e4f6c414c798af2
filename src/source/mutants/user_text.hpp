#pragma once

#include <memory>
#include <optional>

#include "core/base/error.hpp"
#include "source/text/c_tokens.hpp"

namespace clrun {

/// A source, a header, or the code in a job.
class UserText {
 public:
  /// `starts` has the place of each line.
  UserText(std::string whole, std::vector<FilePlace> starts);

  /// Lines count from 0 here, and columns from 1.
  [[nodiscard]] size_t offset_at(size_t line, size_t column) const;
  [[nodiscard]] size_t line_of(size_t offset) const;
  [[nodiscard]] FilePlace place_of(size_t offset) const;
  /// The start of the line that holds one offset, and the end of that which holds another.
  [[nodiscard]] std::pair<size_t, size_t> lines_around(size_t from, size_t to) const;

  const std::string text;
  const uint64_t digest;
  /// Those of the code and of the bodies of macros, in order.
  CTokens tokens;

  /// The body of a macro, or the code between two directives.
  struct Region {
    size_t first = 0, end = 0;  ///< Among `tokens`.
  };
  [[nodiscard]] const Region& region_of(size_t token) const;

 private:
  std::vector<FilePlace> starts_;
  std::vector<size_t> line_offsets_;
  std::vector<Region> regions_;
};

/// Some tokens of a UserText.
struct Stretch {
  std::shared_ptr<const UserText> text;  ///< Null if there are none.
  size_t first = 0, end = 0;

  /// Whether they could stand in brackets.
  [[nodiscard]] bool is_whole() const;

  explicit operator bool() const { return text != nullptr; }
  [[nodiscard]] size_t from() const { return text->tokens[first].from; }
  [[nodiscard]] size_t to() const { return text->tokens[end - 1].to; }
  [[nodiscard]] std::string spelling() const { return spelling_of(text->tokens, first, end); }
  [[nodiscard]] Stretch part(size_t own_first, size_t own_end) const { return {text, own_first, own_end}; }
  [[nodiscard]] bool overlaps(const Stretch& other) const {
    return text == other.text && first < other.end && other.first < end;
  }
};

}  // namespace clrun
