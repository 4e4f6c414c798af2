#pragma once

#include "cli/command.hpp"
#include "engine/runner.hpp"

namespace clrun {

/// --init: the text of a job for a kernel, from its signature.
std::string draft_job(const Command& command, Runner& runner);

}  // namespace clrun
