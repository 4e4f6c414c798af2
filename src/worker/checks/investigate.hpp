#pragma once

#include "worker/checks/checked_run.hpp"

namespace clrun {

/// Looks for the causes of a failed check that its values cannot show: in the arguments, and by running the case a few
/// more times if it took only `seconds`. It ends `attempt` first, to free its buffers.
void investigate(const Setup& setup, const CheckPlan& plan, std::unique_ptr<CheckedRun> attempt, double seconds,
                 CheckResult& failed);

}  // namespace clrun
