#include "job/cases.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/limits.hpp"
#include "expr/evaluate.hpp"

namespace clrun {
namespace {

/// An overriding value in the kind of the param's own: a floating param stays so, and 1e6 stays an integer.
Number in_kind_of(Scalar own, const Number& value) {
  const double real = value.as_real();
  if (is_float(own)) return Number::real(real);
  const Number whole = is_float(value.type) && real == std::floor(real) && std::fabs(real) < 0x1p63
                           ? Number::integer(static_cast<int64_t>(real))
                           : value;
  const bool fits_own = is_unsigned(own) && !is_float(whole.type) && whole.cell >= 0 && whole.cell <= highest(own);
  return fits_own ? Number{own, whole.cell} : whole;
}

}  // namespace

Scope scope_of(const Job& job, Constants params) { return {std::move(params), &job.functions, {}, {}}; }

Constants resolve_params(const Job& job, const Overrides& overrides) {
  Scope scope = scope_of(job, {});
  for (const Param& param : job.params) {
    if (param.is_text()) continue;
    const Param* override = find_named(overrides, param.name);
    if (override == nullptr) {
      scope.constants.push_back({param.name, evaluate(param.value, scope)});
      continue;
    }
    // Only the kind of an overridden value matters, and computing it could fault.
    const Scalar own = outline(param.value, scope).type;
    scope.constants.push_back(
        {param.name, in_kind_of(own, evaluate_lanes(override->value, scope, is_float(own)).at(0))});
  }
  return std::move(scope.constants);
}

bool meets_constraints(const Job& job, const Case& chosen) {
  const Scope scope = scope_of(chosen.of(job), chosen.params);
  return std::ranges::all_of(chosen.of(job).constraints,
                             [&](const Syntax& constraint) { return evaluate_condition(constraint, scope); });
}

Case case_of(const Job& job, const Overrides& overrides) {
  Case result{{}, {}, with_texts(job, overrides)};
  result.params = resolve_params(result.of(job), overrides);
  for (const Param& param : result.of(job).params) {
    if (find_named(overrides, param.name) == nullptr) continue;
    result.overrides.push_back(
        param.is_text() ? param : Param{param.name, constant_syntax(result.params.find(param.name)->value, {})});
  }
  return result;
}

std::vector<Case> cases_of(const Job& job, const std::vector<Axis>& axes, const Overrides& fixed) {
  std::vector<const Axis*> open;
  Shape extents;
  double combinations = 1;
  for (const Axis& axis : axes) {
    if (find_named(fixed, axis.name) != nullptr) continue;
    open.push_back(&axis);
    combinations *= static_cast<double>(extents.emplace_back(axis.values.size()));
  }
  if (open.empty()) return {case_of(job, fixed)};

  const Location place = open[0]->values[0].site.location();
  if (combinations > limits::cases)
    place.refuse("these values make {:.0f} cases; the limit is {}", combinations, limits::cases);
  std::vector<Case> cases;
  for (size_t number = 0; number < static_cast<size_t>(combinations); ++number) {
    Overrides overrides = fixed;
    const Shape picks = coordinates_of(number, extents);
    for (size_t axis = 0; axis < open.size(); ++axis)
      overrides.push_back({open[axis]->name, open[axis]->values[picks[axis]]});
    Case candidate = case_of(job, overrides);
    if (meets_constraints(job, candidate)) cases.push_back(std::move(candidate));
  }
  if (cases.empty()) place.refuse("no combination of these values meets the \"constraints\"");
  return cases;
}

}  // namespace clrun
