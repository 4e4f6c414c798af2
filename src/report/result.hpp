#pragma once

#include "core/protocol/case_outcome.hpp"
#include "report/mutation.hpp"

namespace clrun {

/// What a case is run for.
enum class Purpose : uint8_t {
  build,    ///< Its job launches nothing.
  check,    ///< Its job has a check or a reference.
  output,   ///< It makes no check, and gives a buffer, a picture or a time.
  nothing,  ///< It launches kernels, and does neither.
};

/// What is known of a case before it runs.
struct CaseLabel {
  std::string job;
  FilePlace start;  ///< Of the job, if a program has made it.
  Settings params;
  Settings varied;  ///< The params that tell this case from the job as written.
  uint64_t seed = 0;
  bool strict = false;  ///< It runs under --validate, so it fails where it would be inconclusive.
  Purpose purpose = Purpose::build;
  std::string incomplete;   ///< Why its job must not pass, if so.
  std::string command;      ///< Repeats the case.
  std::string job_command;  ///< Repeats all cases of its job.
  std::string program;      ///< What must follow both of those; see Options::program.
  size_t case_number = 0;   ///< With `case_count`, its place among the cases of its job on this device.
  size_t case_count = 1;
  size_t number = 0;  ///< Its place among all cases of the command, before any were left to other shards.
  size_t column = 0;  ///< Under --device all, 1 more than the index of its device.
};

/// What came of one case on one device, as users are told of it.
struct Result : CaseLabel, CaseOutcome {
  Mutation mutation = {};
  double seconds = 0;
};

}  // namespace clrun
