#pragma once

#include "worker/checks/checked_run.hpp"

// --sanitize: the worker runs under Oclgrind, a simulator whose plug-ins watch every instruction.
namespace clrun {

/// Turns Oclgrind's checks on and gives it a log. Must come before the device is opened.
void prepare_sanitizer(const RunSettings& settings);

/// A failure with the findings of an attempt that the job does not allow. If Oclgrind gave up or is not there, an
/// error; `result.plug_in_that_gave_up` then says whether to try again.
std::optional<Error> sanitizers_objection(const Context& context, CheckedRun& attempt, Result& result);

}  // namespace clrun
