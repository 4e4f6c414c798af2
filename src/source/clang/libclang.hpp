#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/base/text.hpp"

// The little of libclang that clrun uses. The library is loaded only when it is needed, and its C interface never
// changes, so clrun builds without its headers.
namespace clrun::libclang {

struct Cursor;

/// What the text that is parsed is called.
constexpr const char* main_file = "clrun-parsed.cl";

/// Where something is written. For what a macro's own text has made, that is where the macro is used.
struct Position {
  std::string file;
  size_t line = 0, column = 0;
  bool operator==(const Position&) const = default;
};

struct Complaint {
  Position position;
  std::string message;
};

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

  [[nodiscard]] bool is_float() const {
    return kind == float_type || kind == double_type || kind == half_type || kind == float16_type;
  }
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
  enum Kind : int {  // NOLINT(*-enum-size): the library's own
    function = 8,
    variable = 9,
    unnamed_expression = 100,
    reference = 101,
    function_call = 103,
    parentheses = 111,
    unary_operator = 112,
    subscript = 113,
    binary_operator = 114,
    compound_assignment = 115,
    conditional = 116,
    cast = 117,
    size_of = 136,
    unnamed_statement = 200,
    label = 201,
    compound_statement = 202,
    case_label = 203,
    default_label = 204,
    if_statement = 205,
    switch_statement = 206,
    while_statement = 207,
    do_statement = 208,
    for_statement = 209,
    goto_statement = 210,
    continue_statement = 212,
    break_statement = 213,
    return_statement = 214,
    assembly = 215,
    last_statement = 299,
  };

  [[nodiscard]] bool is_expression() const { return kind >= unnamed_expression && kind < unnamed_statement; }
  [[nodiscard]] bool is_statement() const { return kind >= unnamed_statement && kind <= last_statement; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] CType type() const;
  [[nodiscard]] std::vector<Cursor> children() const;
  [[nodiscard]] bool is_definition() const;
  /// Of what this refers to. If there is none, its kind is no other's.
  [[nodiscard]] Cursor definition() const;
  /// Those of a function, or the arguments of a call.
  [[nodiscard]] std::vector<Cursor> parameters() const;
  /// Of a field, in bytes.
  [[nodiscard]] size_t offset() const;
  /// Its start, and the place after its end.
  [[nodiscard]] std::pair<Position, Position> extent() const;
  /// Of a scalar expression, if the compiler knows it.
  [[nodiscard]] std::optional<double> value() const;
  /// Of a variable.
  [[nodiscard]] std::optional<Cursor> initialiser() const;

  Kind kind;
  int more;
  std::array<const void*, 3> data;
};

/// A text that has been parsed, whatever errors it has. Its cursors and types must not outlive it.
struct Unit {
  [[nodiscard]] std::vector<Complaint> errors() const;

  std::shared_ptr<void> index;
  std::shared_ptr<void> unit;
  Cursor root;
};

/// $CLRUN_LIBCLANG names one; otherwise the newest is taken.
bool is_installed();

/// Nothing if there is no libclang.
std::optional<Unit> parse(const std::string& text, const Strings& options);

}  // namespace clrun::libclang
