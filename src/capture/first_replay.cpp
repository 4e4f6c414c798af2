#include "capture/first_replay.hpp"

#include <algorithm>

#include "capture/job_edits.hpp"
#include "capture/rules_file.hpp"
#include "core/base/interrupt.hpp"

namespace clrun {
namespace {

/// The order of atomics may well be the same twice.
constexpr int runs_with_atomics = 4;
constexpr int most_runs = 8;

class FirstReplay {
 public:
  FirstReplay(const std::string& folder, Runner& runner, bool uses_cache) : folder_(folder), runner_(runner) {
    options_.uses_cache = uses_cache;
    options_.wanted.details = false;
  }

  /// All are from one device.
  void replay(std::vector<CapturedJob> jobs) {
    options_.run.device = jobs.at(0).device;
    for (const CapturedJob& job : jobs) add_rules_for_lists(job);
    for (int run = 1; run <= most_runs && !jobs.empty(); ++run) {
      options_.run.sanitize = run == 1 ? Sanitize::sample : Sanitize::none;
      const std::vector<Result> results = results_of(jobs);
      std::vector<CapturedJob> again;
      for (size_t i = 0; i < results.size(); ++i) {
        if (take(results[i]) || (jobs[i].has_atomics && run < runs_with_atomics)) again.push_back(jobs[i]);
      }
      jobs = std::move(again);
    }
  }

  Strings finish() && {
    if (!allowances_.empty())
      remarks_.push_back(
          fmt::format("these findings fail their jobs; to accept them: clrun {} --accept", shell_quoted(folder_)));
    if (runner_.is_stopped()) remarks_.emplace_back("not all jobs were replayed, since clrun was interrupted");
    return std::move(remarks_);
  }

 private:
  void note_rule(const std::string& rule, const std::string& reason) {
    if (add_rule(folder_, rule, reason))
      remarks_.push_back(fmt::format("{}, so {} now has the rule {}", reason, path_from(folder_, rules_name), rule));
  }

  void add_rules_for_lists(const CapturedJob& captured) {
    const LoadedJob loaded =
        captured.lists.empty() ? LoadedJob() : runner_.load(path_from(folder_, captured.name), options_);
    for (const std::string& name : loaded.job ? captured.lists : Strings()) {
      if (!loaded.job->buffers.find(name)->comparing.is_ruled)
        note_rule(rule_text(*loaded.job, name, "compare", "unordered"),
                  fmt::format("{} is filled through atomics", name));
    }
  }

  std::vector<Result> results_of(const std::vector<CapturedJob>& jobs) {
    if (runner_.is_stopped()) return {};
    std::vector<LoadedJob> loaded;
    for (const CapturedJob& job : jobs) loaded.push_back(runner_.load(path_from(folder_, job.name), options_));
    RunEnd end = runner_.run(options_, loaded);
    // The program may have been given drivers of its own.
    if (end.error && !std::exchange(options_.run.device, "").empty()) return results_of(jobs);
    if (end.error) add_once(remarks_, fmt::format("the jobs were not replayed: {}", end.error->what()));
    return end.report.interrupted ? std::vector<Result>() : std::move(end.report.results);
  }

  /// Returns whether the job or its rules have changed.
  bool take(const Result& result) {
    bool has_differed = false;
    for (const CheckResult& check : result.checks) {
      if (check.passed || check.subjects.empty()) continue;
      has_differed = true;
      if (check.cure.empty()) {
        mark(result.job, check.subjects[0]);
      } else {
        note_rule(check.cure, check.subjects[0] + " did not repeat its order");
      }
    }
    const auto is_news = [&](const std::string& rule) { return !contains(allowances_, rule); };
    if (std::ranges::any_of(result.allowances, is_news)) {
      append(allowances_, result.allowances);
      remarks_.push_back(fmt::format("the sanitizer finds in {}:\n{}", result.job, result.message));
    } else if (!result.is_good() && result.allowances.empty() && !result.message.empty()) {
      add_once(remarks_, fmt::format("{} does not pass:\n{}", result.job, result.message));
    }
    return has_differed;
  }

  void mark(const std::string& job, const std::string& buffer) {
    JobEdits edits(job);
    JsonValue captured = edits.at({"captured"});
    if (std::ranges::count(captured["unrepeatable"], JsonValue(buffer)) > 0) return;
    captured["unrepeatable"].push_back(buffer);
    edits.set({"captured"}, captured);
    edits.save();
    const LoadedJob marked = runner_.load(job, options_);
    const bool is_skipped = marked.job && !marked.job->incomplete.empty();
    remarks_.push_back(is_skipped ? fmt::format("{} is skipped: {}", job, marked.job->incomplete)
                                  : fmt::format("{} fails: {} does not repeat under its rule", job, buffer));
  }

  const std::string& folder_;
  Runner& runner_;
  Options options_;
  Strings remarks_, allowances_;
};

}  // namespace

Strings replay_first(const std::string& folder, const std::vector<CapturedJob>& jobs, Runner& runner, bool uses_cache) {
  std::map<std::string, std::vector<CapturedJob>> by_device;
  for (const CapturedJob& job : jobs) {
    if (job.state <= CapturedJob::State::idle) by_device[job.device].push_back(job);
  }
  FirstReplay replay(folder, runner, uses_cache);
  try {
    for (auto& [device, own] : by_device) replay.replay(std::move(own));
  } catch (const Interrupted&) {
    // The jobs are whole without it.
  }
  return std::move(replay).finish();
}

}  // namespace clrun
