#pragma once

#include "cli/command.hpp"
#include "engine/selection.hpp"

// What a command writes for other programs to read.
namespace clrun {

/// Writes to standard output, or fails.
void print(std::string_view text);

/// Refuses a report's path that names no format or holds a job, and makes its folder.
void prepare_outputs(const Command& command);
/// Refuses a report's path that is one of the jobs' own files.
void require_outputs_apart(const Command& command, const std::vector<LoadedJob>& jobs);

/// Writes a report to each file and stream that was asked for. One that cannot be written does not stop the others.
void publish(const Command& command, const Report& report);

}  // namespace clrun
