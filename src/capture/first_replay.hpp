#pragma once

#include "capture/job_writer.hpp"

namespace clrun {

/// Runs the jobs of a new capture on the devices that they come from. Where a result does not repeat, it adds the rule
/// that cures that or else marks the job. Returns what the user should know.
Strings replay_first(const std::string& folder, const std::vector<CapturedJob>& jobs, Runner& runner, bool uses_cache);

}  // namespace clrun
