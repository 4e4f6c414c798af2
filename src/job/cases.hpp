#pragma once

#include "job/job.hpp"

namespace clrun {

/// A value for a param from outside "params": from --set, a sweep or a search.
using Overrides = std::vector<Param>;

/// Overrides from things with a `name` and the text of a `value`. Those for params that the job lacks are left out.
Overrides overrides_from(const Job& job, const auto& settings) {
  Overrides overrides;
  for (const auto& setting : settings) {
    if (const Param* param = job.params.find(setting.name))
      overrides.push_back(
          {setting.name, param->is_text() ? text_syntax(setting.value, {}) : parse_expression(setting.value, {})});
  }
  return overrides;
}

/// The job's numeric params in order, each overridden or computed from those before it. Of two overrides the first
/// holds.
Constants resolve_params(const Job& job, const Overrides& overrides);

/// What the expressions that come before any buffer can use.
Scope scope_of(const Job& job, Constants params);

/// One way to run a job.
struct Case {
  Constants params;
  Overrides overrides;                 ///< What gives those params and the job's text, as plain values.
  std::shared_ptr<const Job> variant;  ///< See with_texts().

  /// The job as it reads in this case.
  [[nodiscard]] const Job& of(const Job& job) const { return variant ? *variant : job; }
};

bool meets_constraints(const Job& job, const Case& chosen);

Case case_of(const Job& job, const Overrides& overrides);

/// Every combination of the axes' values that meets the constraints. An axis that `fixed` overrides is left out.
std::vector<Case> cases_of(const Job& job, const std::vector<Axis>& axes, const Overrides& fixed);

}  // namespace clrun
