#include "cli/watch.hpp"

#include <algorithm>
#include <utility>

#include "cli/outputs.hpp"
#include "core/base/clock.hpp"
#include "core/base/files.hpp"
#include "core/platform/file_watcher.hpp"

namespace clrun {
namespace {

/// A save ends a round that has taken this long, since its kernel may hang.
constexpr double seconds_worth_a_new_worker = 2;

struct WatchedJob {
  std::string path;
  std::set<std::string> files;  ///< Every file that it has ever read.
  std::vector<Result> results;
  bool is_due = true;

  /// The headers of a job are known only once it has run to its end.
  [[nodiscard]] bool may_build_from(const std::string& file) const {
    const auto was_lost = [](const Result& result) {
      return result.status == Status::timeout || result.status == Status::crashed;
    };
    return files.contains(file) ||
           ((results.empty() || std::ranges::any_of(results, was_lost)) && contains({".cl", ".h"}, ending_of(file)));
  }

  [[nodiscard]] bool is_touched_by(const std::string& file) const {
    // What is missing cannot be known by name, so any new kernel, header or data file may be it.
    const bool lacks_something = std::ranges::any_of(results, [](const Result& result) {
      return result.status == Status::invalid || result.status == Status::build_error ||
             (result.status == Status::error && !result.reference.empty());
    });
    return may_build_from(file) || (lacks_something && contains({".cl", ".h", ".spv", ".npy", ".npz", ".mtx", ".csv",
                                                                 ".png", ".c", ".cpp", ".hpp", ".py"},
                                                                ending_of(file)));
  }
};

std::vector<WatchedJob*> due_among(std::vector<WatchedJob>& watched, const std::set<std::string>& changed) {
  std::vector<WatchedJob*> due;
  for (WatchedJob& job : watched) {
    job.is_due |= std::ranges::any_of(changed, [&](const std::string& file) { return job.is_touched_by(file); });
    if (job.is_due) due.push_back(&job);
  }
  return due;
}

/// Reads the jobs again, and watches the files that they name.
std::vector<LoadedJob> reload(const std::vector<WatchedJob*>& due, const Command& command, Runner& runner,
                              FileWatcher& watcher) {
  std::vector<LoadedJob> loaded;
  for (WatchedJob* job : due) {
    job->files.insert(watcher.watch(job->path));
    loaded.push_back(runner.load(job->path, command));
    for (const std::string& file : loaded.back().job ? files_named_by(*loaded.back().job) : Strings())
      job->files.insert(watcher.watch(file));
  }
  return loaded;
}

void keep_results(WatchedJob& job, const Report& report, FileWatcher& watcher) {
  job.is_due = false;
  job.results.clear();
  std::ranges::copy_if(report.results, std::back_inserter(job.results),
                       [&](const Result& result) { return result.job == job.path; });
  for (const Result& result : job.results) {
    for (const std::string& file : result.files) job.files.insert(watcher.watch(file));
  }
}

}  // namespace

RunEnd watch_jobs(Command command, const std::vector<LoadedJob>& jobs, Runner& runner, Console& console) {
  FileWatcher watcher;
  std::vector<WatchedJob> watched;
  for (const LoadedJob& loaded : jobs) watched.push_back({loaded.path, {}, {}});
  command.origin.is_in_series = true;
  RunEnd latest;
  latest.report.interrupted = true;
  // Between two rounds, a signal is the usual end, and cuts nothing short.
  for (std::set<std::string> changed; !runner.is_stopped(); changed.merge(watcher.changes(changed.empty() ? 0.1 : 0))) {
    const std::vector<WatchedJob*> due = due_among(watched, std::exchange(changed, {}));
    if (due.empty()) continue;
    const double start = now();
    const auto is_outdated = [&] {
      if (now() - start < seconds_worth_a_new_worker) return false;
      changed.merge(watcher.changes(0));
      return std::ranges::any_of(due, [&](const WatchedJob* job) {
        return std::ranges::any_of(changed, [&](const std::string& file) { return job->may_build_from(file); });
      });
    };
    latest = runner.run(command, reload(due, command, runner, watcher), is_outdated);
    ++command.origin.round;
    if (latest.report.interrupted && !runner.is_stopped()) {
      console.say(Style::dim, "a file has changed, so the run starts again\n");
      continue;
    }
    for (WatchedJob* job : due) keep_results(*job, latest.report, watcher);
    latest.report.results.clear();
    for (const WatchedJob& job : watched) std::ranges::copy(job.results, std::back_inserter(latest.report.results));
    if (latest.error || latest.report.interrupted) break;
    publish(command, latest.report);
    console.say(Style::dim, "watching for changes; Ctrl-C ends\n");
  }
  return latest;
}

}  // namespace clrun
