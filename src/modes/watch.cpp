#include <algorithm>

#include "base/files.hpp"
#include "base/interrupt.hpp"
#include "modes/command.hpp"
#include "platform/file_watcher.hpp"

namespace clrun {
namespace {

struct WatchedJob {
  std::string path;
  std::set<std::string> files;  ///< Every file that it has ever read.
  std::vector<Result> results;

  [[nodiscard]] bool is_touched_by(const std::string& file) const {
    // What is missing cannot be known by name, so any new kernel, header or data file may be it.
    const bool lacks_something = std::ranges::any_of(results, [](const Result& result) {
      return result.status == Status::invalid || result.status == Status::build_error;
    });
    return files.contains(file) ||
           (lacks_something && contains({".cl", ".h", ".npy", ".csv", ".png"}, ending_of(file)));
  }
};

void run_again(Command& command, const std::vector<WatchedJob*>& due, FileWatcher& watcher) {
  std::vector<LoadedJob> loaded;
  for (WatchedJob* job : due) {
    job->files.insert(watcher.watch(job->path));
    loaded.push_back(load_job(job->path, command.options));
    for (const std::string& file : loaded.back().job ? files_named_by(*loaded.back().job) : Strings())
      job->files.insert(watcher.watch(file));
  }
  command.report.results.clear();
  run_suite(command, loaded);
  for (WatchedJob* job : due) {
    job->results.clear();
    std::ranges::copy_if(command.report.results, std::back_inserter(job->results),
                         [&](const Result& result) { return result.job == job->path; });
    for (const Result& result : job->results) {
      for (const std::string& file : result.files) job->files.insert(watcher.watch(file));
    }
  }
}

}  // namespace

void run_watch(Command& command, const std::vector<LoadedJob>& jobs) {
  FileWatcher watcher;
  std::vector<WatchedJob> watched;
  for (const LoadedJob& loaded : jobs) watched.push_back({loaded.path, {}, {}});
  // Between two runs, a signal is the usual end, and cuts nothing short.
  for (std::set<std::string> changed; !stop_is_wanted; changed = watcher.changes(1)) {
    std::vector<WatchedJob*> due;
    for (WatchedJob& job : watched) {
      if (job.files.empty() ||
          std::ranges::any_of(changed, [&](const std::string& file) { return job.is_touched_by(file); }))
        due.push_back(&job);
    }
    if (due.empty()) continue;
    run_again(command, due, watcher);
    command.report.results.clear();
    for (const WatchedJob& job : watched) std::ranges::copy(job.results, std::back_inserter(command.report.results));
    command.publish();
    command.terminal.line(command.terminal.paint(Style::dim, "watching for changes; Ctrl-C ends\n"));
  }
  if (command.report.results.empty()) throw Interrupted{};
}

}  // namespace clrun
