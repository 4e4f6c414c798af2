#pragma once

#include "worker/checks/checked_run.hpp"

// --sanitize: the worker runs under Oclgrind, a simulator whose plug-ins watch every instruction.
namespace clrun {

/// Turns Oclgrind's checks on and gives it a log. Must come before the device is opened.
void prepare_sanitizer(const Strings& plug_ins_left_out);

/// A failure with the findings of an attempt that the job does not allow. If Oclgrind gave up or is not there, an
/// error; `outcome.plug_in_that_gave_up` then says whether to try again.
std::optional<Error> sanitizers_objection(const Setup& setup, const Strings& plug_ins_left_out, CheckedRun& attempt,
                                          CaseOutcome& outcome);

}  // namespace clrun
