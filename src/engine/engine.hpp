#pragma once

#include "engine/observer.hpp"
#include "engine/selection.hpp"
#include "engine/verdict.hpp"
#include "engine/workers/scheduler.hpp"

namespace clrun {

/// The devices that a --device value means. Finding none is an error.
std::vector<DeviceInfo> find_devices(Scheduler& scheduler, const std::string& selector);
/// The options for each device to run on: each device's index for "all", else what was given.
std::vector<Options> for_each_device(const Options& options, Scheduler& scheduler);

/// For CaseOrigin::search_id.
uint64_t new_search_id();

/// What every mode works with. A mode makes cases, has the scheduler run them, and hands in each result once it is
/// judged.
class Engine {
 public:
  Engine(const Options& given, Scheduler& workers, Observer& listener)
      : options(given), scheduler(workers), observer(listener) {}

  /// Adds a result to the report. Finding no device ends the command.
  void accept(Verdict judged, bool among_others);
  void accept(std::vector<Verdict> judged, bool among_others) {
    for (Verdict& each : judged) accept(std::move(each), among_others);
  }

  const Options& options;
  Scheduler& scheduler;
  Observer& observer;
  Report report;
};

}  // namespace clrun
