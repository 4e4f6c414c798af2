#pragma once

#include "check/estimate/lens.hpp"
#include "worker/checks/check_plan.hpp"
#include "worker/launch/execution.hpp"

namespace clrun {

/// The runs in double that follow one run of a case. None starts until a check asks for it.
class DoubleRuns {
 public:
  DoubleRuns(const Setup& setup, const CheckPlan& plan, Execution& leader);
  DoubleRuns(const DoubleRuns&) = delete;
  DoubleRuns& operator=(const DoubleRuns&) = delete;
  ~DoubleRuns();

  /// For a check that is made now in `scope`. `before` gives a buffer's before contents, and `reference` may be null.
  std::unique_ptr<CopyInDouble> copy_for(const Scope& scope, ContentsPtr Buffer::*before, CaseReference* reference,
                                         Lens& lens);

  /// Gives their memory back.
  void end();

 private:
  struct Run;
  class Copy;

  /// A run that has caught up with the leader.
  Run& run_of(const Variation& variation);
  Run& start(const Variation& variation);
  /// False if there is none that has doubles.
  bool move_to_other_device();

  const Setup& setup_;
  const CheckPlan& plan_;
  Execution& leader_;
  WidenedKernels kernels_;
  Session* session_;
  std::map<Variation, std::unique_ptr<Run>> runs_;
  std::optional<Error> refusal_;
};

}  // namespace clrun
