#pragma once

#include "job/job.hpp"

namespace clrun {

/// A value for a param from outside "params": from --set, a sweep or a search.
using Overrides = std::vector<Param>;

/// Overrides from things with a `name` and the text of a `value`.
Overrides overrides_from(const auto& settings) {
  Overrides overrides;
  for (const auto& setting : settings) overrides.push_back({setting.name, parse_expression(setting.value, {})});
  return overrides;
}

/// The job's params in order, each overridden or computed from those before it. Of two overrides the first holds.
Constants resolve_params(const Job& job, const Overrides& overrides);

/// What the expressions that come before any buffer can use.
Scope scope_of(const Job& job, Constants params);

bool meets_constraints(const Job& job, const Constants& params);

/// One way to run a job.
struct Case {
  Constants params;
  Overrides overrides;  ///< What gives those params, as plain numbers.
};

Case case_of(const Job& job, const Overrides& overrides);

/// Every combination of the axes' values that meets the constraints. An axis that `fixed` overrides is left out.
std::vector<Case> cases_of(const Job& job, const std::vector<Axis>& axes, const Overrides& fixed);

}  // namespace clrun
