#pragma once

#include "run/case/execution.hpp"

// --sanitize: the worker runs under Oclgrind, which exits 0 whatever it finds, so its log is read here.
namespace clrun {

/// Turns Oclgrind's checks on and gives it a log. Must come before the device is opened.
void prepare_sanitizer();

/// Fails the case with the findings so far, merged by source line. If Oclgrind gave up or is not there, that is an
/// error.
void report_sanitizer_findings(const Context& context, Execution& execution, Strings& warnings);

}  // namespace clrun
