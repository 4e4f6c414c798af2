#pragma once

#include "worker/checks/check_plan.hpp"

namespace clrun {

/// Builds, fills, launches and checks one case, and gives what is wanted of it. What is known when an exception comes
/// out is already in `outcome`.
void run_case(const Request& request, const Setup& setup, CheckPlan plan, Parent& parent, CaseOutcome& outcome);

}  // namespace clrun
