#pragma once

#include <optional>

#include "expr/lower/scope.hpp"

// Expressions that stand for one value: params, shapes, ranges, arguments and conditions. Buffers are read as they are
// now.
namespace clrun {

/// The value in the type that the expression has. A float keeps the precision of a double.
Number evaluate(const Syntax& syntax, const Scope& scope);

/// One value for each lane or field of an expression. In a rehearsal those that need data are 1.
std::vector<Number> evaluate_lanes(const Syntax& syntax, const Scope& scope, bool as_float = false);

/// The value converted to `type`. One that does not fit is refused.
Number evaluate_as(const Syntax& syntax, const Scope& scope, Scalar type);

/// A whole number from 0 up; `what` names it in a refusal.
size_t evaluate_size(const Syntax& syntax, const Scope& scope, std::string_view what);

inline bool evaluate_condition(const Syntax& syntax, const Scope& scope) {
  return evaluate(syntax, scope).as_real() != 0;
}

}  // namespace clrun
