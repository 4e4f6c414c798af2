#pragma once

#include <memory>

#include "engine/options.hpp"
#include "job/cases.hpp"
#include "job/checked_job.hpp"
#include "protocol/report.hpp"

namespace clrun {

/// A job file that was asked for.
struct LoadedJob {
  std::string path;
  std::shared_ptr<const CheckedJob> job;  ///< Null if it is bad, and `problem` says why.
  std::optional<Error> problem;
  Overrides fixed;  ///< What --set gives it.
};

/// Reads a job and checks it.
LoadedJob load_job(const std::string& path, const Options& options);
/// Loads each job of a command line. A --set, --print, --save or --view name that no job has is refused.
std::vector<LoadedJob> load_jobs(const Options& options);

/// A case that is ready to be handed out.
struct PlannedCase {
  std::shared_ptr<const CheckedJob> job;  ///< Null if the result is already known.
  Request request;                        ///< Without what the job itself supplies.
  Result result;                          ///< What is known beforehand.

  [[nodiscard]] Request full_request() const;
  /// The result of a reply to the request, or to one like it.
  [[nodiscard]] Result complete(Reply reply) const;
};

PlannedCase plan_case(const LoadedJob& loaded, const Case& chosen, const Options& options, const std::string& device);

/// The result of a job that cannot be run.
PlannedCase refused_case(const std::string& path, const Error& problem);

// Each of these leaves out what --filter and --shard do, and notes in the report which shard this is.

/// The cases of the jobs, on each device.
std::vector<PlannedCase> plan_suite(const std::vector<LoadedJob>& jobs, const Options& options, const Strings& devices,
                                    Report& report);
/// Whole jobs, for the modes that make their own cases.
std::vector<LoadedJob> select_jobs(const std::vector<LoadedJob>& jobs, const Options& options, Report& report);

Setting setting_of(const std::string& name, const Number& value);
/// "--local 16,16"
std::string local_option(const Shape& local);
/// "--set N=5 --set M=2"
std::string set_options(const Settings& settings);

}  // namespace clrun
