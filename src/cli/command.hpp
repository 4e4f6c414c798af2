#pragma once

#include "engine/options.hpp"
#include "engine/workers/executor.hpp"

namespace clrun {

/// How many workers a command line wants on one machine.
size_t workers_wanted(const Options& options);

/// Carries out a command line, writes its reports and returns its exit code.
int run_command(const Options& options, Executor& executor);

}  // namespace clrun
