#pragma once

#include "source/mutants/user_text.hpp"

namespace clrun {

/// As much of a type as decides which faults suit a value.
struct ValueKind {
  enum Sort : uint8_t { other, integer, real, pointer };

  Sort sort = other;
  size_t size = 0;  ///< Of a lane.
  size_t lanes = 1;
  bool is_signed = false;

  [[nodiscard]] bool is_number() const { return sort == integer || sort == real; }
  bool operator==(const ValueKind&) const = default;
};

/// A statement or an expression, without the branches that cannot be taken.
struct Code {
  enum class Kind : uint8_t {
    other,      ///< Its parts are values.
    block,      ///< Its parts are statements.
    branch,     ///< A condition, and one or two statements.
    loop,       ///< A start, a condition, a step and a body, any of which may be empty.
    selection,  ///< A switch, whose parts are statements.
    jump,
    constant,  ///< A scalar that the compiler knows. It has no parts.
    parentheses,
    stand_in,  ///< A macro, or a parameter of one. Its part is what that gives, as it is written elsewhere.
    call,      ///< Its parts are the arguments.
    subscript,
    prefix,
    postfix,
    binary,
    choice,
    list,  ///< Two expressions with a comma.
  };

  Kind kind = Kind::other;
  /// None for a statement, nor for an expression that is written partly in a macro and partly outside it.
  Stretch stretch;
  std::string name;  ///< Of the function or the operator. It is empty if that is not written out here.
  ValueKind type;
  ValueKind taken_as;  ///< After implicit conversions.
  double value = 0;    ///< Of a constant.
  std::vector<Code> parts;

  // Each is also true of all that holds it.
  bool has_effect = false;
  bool waits = false;  ///< For other work-items, as a barrier does.
  bool reads_data = false;

  [[nodiscard]] const Code& bare() const {
    return kind == Kind::parentheses || kind == Kind::stand_in ? parts[0].bare() : *this;
  }
  [[nodiscard]] bool ends_in_jump() const {
    return kind == Kind::jump || (kind == Kind::block && !parts.empty() && parts.back().ends_in_jump());
  }
  [[nodiscard]] bool is(double number) const { return kind == Kind::constant && value == number; }
};

}  // namespace clrun
