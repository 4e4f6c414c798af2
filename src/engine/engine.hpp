#pragma once

#include "engine/observer.hpp"
#include "engine/selection.hpp"
#include "engine/verdict.hpp"
#include "engine/workers/pool.hpp"

namespace clrun {

/// What came of a command's jobs.
struct RunEnd {
  Report report;
  /// What ended the work early, if it was not the user. The report has the results up to there.
  std::optional<Error> error;
};

/// Runs the jobs in the mode that `options` name.
RunEnd run_jobs(const Options& options, const std::vector<LoadedJob>& jobs, Pool& pool, Observer& observer);

/// The devices that a --device value means. Finding none is an error.
std::vector<DeviceInfo> find_devices(Pool& pool, const std::string& selector);
/// The --device values to run on: each device's index for "all", else the one that was given.
Strings device_selectors(const Options& options, Pool& pool);

/// For RunSettings::search_id.
uint64_t new_search_id();

/// What every mode works with. A mode makes cases, has the pool run them, and hands in each result once it is judged.
class Engine {
 public:
  Engine(const Options& given, Pool& workers, Observer& listener) : options(given), pool(workers), observer(listener) {}

  /// Adds a result to the report. Finding no device ends the command.
  void accept(Verdict judged, bool among_others);
  void accept(std::vector<Verdict> judged, bool among_others) {
    for (Verdict& each : judged) accept(std::move(each), among_others);
  }

  const Options& options;
  Pool& pool;
  Observer& observer;
  Report report;
};

}  // namespace clrun
