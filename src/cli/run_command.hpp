#pragma once

#include "cli/command.hpp"
#include "engine/workers/executor.hpp"

namespace clrun {

/// How many workers a command line wants on one machine.
size_t workers_wanted(const Command& command);

/// Carries out a command line, writes its reports and returns its exit code.
int run_command(const Command& command, Executor& executor);

}  // namespace clrun
