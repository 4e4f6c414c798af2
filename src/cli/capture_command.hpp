#pragma once

#include "cli/console.hpp"
#include "engine/runner.hpp"

// The commands that make a capture or change one. `on_signal` is for a signal that comes after the program has ended.
namespace clrun {

/// Returns the program's exit code.
int run_capture(const CaptureSettings& settings, Runner& runner, void (*on_signal)());

/// Runs the program of a capture again, and then the jobs with its kernels. Under --accept, a new capture takes their
/// place.
RunEnd run_with_program(const Command& command, const std::vector<LoadedJob>& jobs, Runner& runner, Console& console,
                        void (*on_signal)());

/// Runs jobs, stores what they now give, and runs them again.
RunEnd run_and_accept(const Command& command, const std::vector<LoadedJob>& jobs, Runner& runner, Console& console);

}  // namespace clrun
