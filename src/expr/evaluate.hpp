#pragma once

#include <optional>

#include "expr/lower/scope.hpp"

// Expressions that stand for one value: params, shapes, ranges, arguments and conditions. Buffers are read as they are
// now.
namespace clrun {

/// The value in the type that the expression has. A float keeps the precision of a double.
Number evaluate(const Syntax& syntax, const Scope& scope);

/// One value for each lane or field of an expression.
std::vector<Number> evaluate_lanes(const Syntax& syntax, const Scope& scope, bool as_float = false);

/// The value converted to `type`. One that does not fit is refused.
Number evaluate_as(const Syntax& syntax, const Scope& scope, Scalar type);

/// A whole number from 0 up; `what` names it in a refusal.
size_t evaluate_size(const Syntax& syntax, const Scope& scope, std::string_view what);

inline bool evaluate_condition(const Syntax& syntax, const Scope& scope) {
  return evaluate(syntax, scope).as_real() != 0;
}

/// What can be told of a value at once, with no data read, no loop run and no fault met.
struct Outline {
  Scalar type;
  std::optional<Number> value;  ///< Set if plain arithmetic gives it.
};

// These refuse what is wrong with an expression as it is written, as evaluating it would.
Outline outline(const Syntax& syntax, const Scope& scope);
std::vector<Outline> outline_lanes(const Syntax& syntax, const Scope& scope);

}  // namespace clrun
