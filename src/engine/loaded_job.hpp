#pragma once

#include "engine/options.hpp"
#include "job/cases.hpp"
#include "job/checked_job.hpp"

namespace clrun {

/// A job file that was asked for.
struct LoadedJob {
  std::string path;
  std::shared_ptr<const CheckedJob> job;  ///< Null if it is bad, and `problem` says why.
  std::optional<Error> problem;
  Overrides fixed;  ///< What --set gives it.
};

/// Reads a job and checks it. A `text` stands for what its file holds.
LoadedJob load_job(const std::string& path, const Options& options,
                   const std::optional<std::string>& text = std::nullopt);
/// Loads each job of a command line. A --set, --print, --save or --view name that no job has is refused.
std::vector<LoadedJob> load_jobs(const Options& options);

}  // namespace clrun
