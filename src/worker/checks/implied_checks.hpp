#pragma once

#include <deque>

#include "worker/checks/written_checks.hpp"

namespace clrun {

/// Makes the checks that a reference implies, `y[i] = reference.y[i]` for each buffer, at the end of one run of a case.
class ImpliedChecks {
 public:
  ImpliedChecks(const Job& job, const CheckPlan& plan, Buffers& buffers, WrittenChecks& written, DataFlow& flow)
      : job_(job), plan_(plan), buffers_(buffers), written_(written), flow_(flow) {}

  // Both are false if a buffer differs.
  /// The buffers that the job's reference has given or changed, but for those that the job's own checks compare with
  /// it.
  bool compare_with_reference(const Scope& scope);
  /// Those that either side has changed, under --against. `is_checked` says that the job's own checks have passed,
  /// and `other_passes` makes them on the other side.
  bool compare_against(const Scope& scope, bool is_checked, const std::function<bool()>& other_passes);

  /// After a failure: refuses a job whose reference has not had the data that the kernels had.
  void require_reference_saw_data();

  /// The first of the results that shows a difference under --against.
  std::optional<size_t> first_difference;

 private:
  /// `is_exact` demands equality, unless a rule states a tolerance.
  CheckResult compare(CaseReference& reference, Buffer& buffer, Scope scope, Lens& lens, bool is_exact = false);
  CheckResult compare(CaseReference& reference, Buffer& buffer, const Scope& scope);

  const Job& job_;
  const CheckPlan& plan_;
  Buffers& buffers_;
  WrittenChecks& written_;
  DataFlow& flow_;
  std::deque<Check> checks_;
};

/// The check that a buffer is as a reference has it, in a scope.
Check implied_check(const Buffer& buffer, const Scope& scope, const Location& location);

}  // namespace clrun
