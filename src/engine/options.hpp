#pragma once

#include "core/protocol/request.hpp"

namespace clrun {

enum class Mode { suite, dry_run, fuzz, tune, mutate, merge };

/// Which jobs are run, and how.
struct Options {
  Mode mode = Mode::suite;
  Strings paths;
  std::shared_ptr<const TextFile> given_job;  ///< If a program has made the job, it stands for `paths`.
  bool self_test = false;
  Strings program;  ///< What has been run to get the kernels of a capture, if anything.

  // These go into each Request.
  CaseOptions run;
  Wanted wanted;
  CaseOrigin origin;
  bool uses_cache = true;

  Strings filters;
  bool fail_fast = false;
  size_t shard = 0;
  size_t shards = 0;

  std::string baseline;
  double max_slowdown = 0.1;
  size_t fuzz_cases = 40;
  size_t budget_variants = 0;  ///< With `budget_seconds`, 0 is no limit.
  double budget_seconds = 0;
  std::string t4;

  size_t mutant = 0;  ///< If not 0, the only one to try.
  double least_score = 0;
  bool builds_each_mutant = false;
  std::string mutation_report;
};

}  // namespace clrun
