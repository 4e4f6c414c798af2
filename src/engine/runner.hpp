#pragma once

#include <atomic>

#include "engine/loaded_job.hpp"
#include "engine/workers/scheduler.hpp"

namespace clrun {

/// What came of some jobs.
struct RunEnd {
  Report report;
  /// What ended the work early, unless that was stop(). The report has the results up to there.
  std::optional<Error> error;
};

/// The engine as its clients see it. It prints nothing, writes no report and handles no signal, and shares no state
/// with another Runner. Its workers last from one call to the next.
class Runner {
 public:
  Runner(Executor& executor, Observer& observer) : scheduler_(executor, observer), observer_(observer) {}

  /// Finds, reads and checks the jobs that `options` name.
  std::vector<LoadedJob> load(const Options& options);
  LoadedJob load(const std::string& path, const Options& options);
  /// Runs them in the mode that `options` name. It is interrupted as soon as `is_outdated`.
  RunEnd run(const Options& options, const std::vector<LoadedJob>& jobs, std::function<bool()> is_outdated = nullptr);

  /// Those of each host, or with none of this machine. Finding none is an error.
  std::vector<DeviceInfo> devices(const Strings& hosts);
  /// One request, with no verdict.
  Reply ask(const Request& request, const Queue::Watcher& on_wait = nullptr);

  /// For good, from any thread or a signal handler. run() then returns what it has, and the others throw Interrupted.
  void stop() { stops_ = true; }
  [[nodiscard]] bool is_stopped() const { return stops_; }

 private:
  Scheduler scheduler_;
  Observer& observer_;
  std::atomic<bool> stops_ = false;
};

}  // namespace clrun
