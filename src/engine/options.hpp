#pragma once

#include <optional>

#include "core/protocol/capture_settings.hpp"
#include "core/protocol/request.hpp"

namespace clrun {

enum class Mode { suite, list_devices, dry_run, fuzz, tune, watch, init, schema, merge, capture, mutate };

/// The command line, as values.
struct Options {
  Mode mode = Mode::suite;
  Strings paths;
  std::string device;
  Settings set;
  std::optional<uint64_t> seed;
  std::optional<double> timeout;
  RunSettings run;

  bool json = false;
  Strings reports;

  size_t workers = 0;  ///< 0 leaves it to the mode.
  Strings filters;
  bool fail_fast = false;
  size_t shard = 0;
  size_t shards = 0;
  bool self_test = false;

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

  Strings init_sources;
  std::string init_kernel;

  CaptureSettings capture;
};

}  // namespace clrun
