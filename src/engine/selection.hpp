#pragma once

#include "engine/planned_case.hpp"
#include "report/report.hpp"

// What --filter and --shard keep. Each function also notes in the report which shard this is.
namespace clrun {

/// The cases of the jobs, on each device.
std::vector<PlannedCase> plan_suite(const std::vector<LoadedJob>& jobs, const std::vector<Options>& devices,
                                    Report& report);
/// Whole jobs, for the modes that make their own cases.
std::vector<LoadedJob> select_jobs(const std::vector<LoadedJob>& jobs, const Options& options, Report& report);

}  // namespace clrun
