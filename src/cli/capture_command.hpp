#pragma once

#include "capture/capture_settings.hpp"
#include "engine/runner.hpp"

namespace clrun {

/// --capture: runs the program, says on standard error what was kept of it, and ends as the program did.
int run_capture(const CaptureSettings& settings, Runner& runner, void (*on_signal)());

}  // namespace clrun
