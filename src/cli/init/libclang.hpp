#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/text.hpp"

// The little of libclang that --init uses. The library is loaded only then, and its C interface never changes, so clrun
// builds without its headers.
namespace clrun::libclang {

struct Cursor;

/// A type with its typedefs resolved.
struct CType {
  enum Kind : int {  // NOLINT(*-enum-size): the library's own
    void_type = 2,
    bool_type = 3,
    last_unsigned = 11,
    last_signed = 19,
    float_type = 21,
    double_type = 22,
    half_type = 31,
    float16_type = 32,
    pointer = 101,
    record = 105,
    enumeration = 106,
    array = 112,
    vector = 176,
    atomic = 177,
  };

  [[nodiscard]] std::string spelling() const;
  [[nodiscard]] CType pointee() const;
  /// Of an array, a vector or an atomic.
  [[nodiscard]] CType element() const;
  [[nodiscard]] size_t length() const;
  /// 0 if it is not known.
  [[nodiscard]] size_t size() const;
  [[nodiscard]] std::vector<Cursor> fields() const;

  Kind kind;
  std::array<void*, 2> data;
};

/// A declaration, a statement or an expression.
struct Cursor {
  enum Kind : int { function = 8, reference = 101, cast = 117 };  // NOLINT(*-enum-size): the library's own

  [[nodiscard]] std::string name() const;
  [[nodiscard]] CType type() const;
  [[nodiscard]] std::vector<Cursor> children() const;
  [[nodiscard]] bool is_definition() const;
  [[nodiscard]] std::vector<Cursor> parameters() const;
  /// Of a field, in bytes.
  [[nodiscard]] size_t offset() const;

  Kind kind;
  int more;
  std::array<const void*, 3> data;
};

/// A text that has been parsed, whatever errors it has. Its cursors and types must not outlive it.
struct Unit {
  std::shared_ptr<void> index;
  std::shared_ptr<void> unit;
  Cursor root;
};

/// Nothing if there is no libclang. $CLRUN_LIBCLANG names one; otherwise the newest is taken.
std::optional<Unit> parse(const std::string& text, const Strings& options);

}  // namespace clrun::libclang
