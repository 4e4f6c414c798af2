#pragma once

#include "check/check.hpp"
#include "worker/checks/check_plan.hpp"
#include "worker/launch/launcher.hpp"

namespace clrun {

/// Runs a check with the back ends that the plan allows. If the host finds that the device has computed a reference
/// wrongly, it says so in the result and checks everything itself, from then on. If the check
/// `is_made_twice`, a costly reference is kept for the second time.
CheckResult run_check_on_back_ends(const Setup& setup, const CheckPlan& plan, const Check& check, const Scope& scope,
                                   const CheckOptions& options, bool is_made_twice);
/// The same for holds().
bool holds_on_back_ends(const Setup& setup, const CheckPlan& plan, const Check& check, const Scope& scope,
                        const CheckOptions& options);

/// See prepare_check(). True if an earlier case had left it there.
bool prepare_on_back_ends(const Setup& setup, const CheckPlan& plan, const Check& check, const Scope& scope,
                          CheckOptions options);

}  // namespace clrun
