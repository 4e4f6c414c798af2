#pragma once

#include "cli/console.hpp"
#include "engine/runner.hpp"

namespace clrun {

/// Runs the jobs, then each again whenever one of its files is saved, until the user stops it. The reports are written
/// after each round. The outcome has the latest results.
RunEnd watch_jobs(Command command, const std::vector<LoadedJob>& jobs, Runner& runner, Console& console);

}  // namespace clrun
