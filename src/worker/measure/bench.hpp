#pragma once

#include "worker/launch/execution.hpp"

namespace clrun {

/// Runs the launches of a case that has passed again and again, and adds their timings to its outcome.
void bench(const Setup& setup, const Wanted& wanted, Execution& execution, CaseOutcome& outcome);

}  // namespace clrun
