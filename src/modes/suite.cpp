#include <map>

#include "base/clock.hpp"
#include "base/interrupt.hpp"
#include "job/rehearse.hpp"
#include "modes/baseline.hpp"
#include "modes/command.hpp"
#include "modes/verdicts.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// Runs planned cases on all workers, and reports them in the order of the plan whichever ends first.
class Suite {
 public:
  Suite(Command& command, std::vector<PlannedCase> plan) : command_(command), plan_(std::move(plan)) {
    if (!command.options.baseline.empty()) baseline_.emplace(command.options.baseline, command.options.max_slowdown);
  }

  void run() {
    const double start = now();
    command_.pool.on_wait = [&](const std::string& activity) {
      const size_t done = reported_ + waiting_.size();
      const double left = (now() - start) / static_cast<double>(done) * static_cast<double>(plan_.size() - done);
      command_.terminal.progress(plan_.size() > 1
                                     ? fmt::format("{}: {}", progress_bar(done, plan_.size(), left), activity)
                                     : fmt::format("{:.0f} s: {}", now() - start, activity));
    };
    try {
      command_.pool.run([&] { return next_request(); },
                        [&](size_t number, Reply reply) { take(started_[number], std::move(reply)); });
    } catch (const Interrupted&) {
      for (size_t index = reported_; index < plan_.size(); ++index) {
        if (!waiting_.contains(index)) command_.report.unfinished.push_back(case_name(plan_[index].result));
      }
      for (auto& [index, result] : waiting_) command_.accept(std::move(result), true);
      command_.console.summarise(command_.report.results);
      throw;
    }
    command_.pool.on_wait = nullptr;
    if (plan_.size() != 1) command_.console.summarise(command_.report.results);
  }

 private:
  std::optional<Request> next_request() {
    size_t index = 0;
    if (!again_.empty()) {
      index = again_.back();
      again_.pop_back();
    } else {
      for (; !stopped_ && next_ < plan_.size() && !plan_[next_].job; ++next_) finish(next_, plan_[next_].result);
      if (stopped_ || next_ == plan_.size()) return std::nullopt;
      index = next_++;
    }
    started_.push_back(index);
    return plan_[index].full_request();
  }

  void take(size_t index, Reply reply) {
    Result result = plan_[index].complete(std::move(reply));
    if (baseline_ && baseline_->wants_another_measurement(result)) return again_.push_back(index);
    finish(index, std::move(result));
  }

  void finish(size_t index, Result result) {
    stopped_ |= !result.is_good() && command_.options.fail_fast;
    waiting_.emplace(index, std::move(result));
    for (; waiting_.contains(reported_); ++reported_) {
      // A verdict on a whole job needs its earlier cases beside the last.
      std::vector<Result>& results = command_.report.results;
      results.push_back(std::move(waiting_.extract(reported_).mapped()));
      judge_whole_job(results);
      Result judged = std::move(results.back());
      results.pop_back();
      stopped_ |= !judged.is_good() && command_.options.fail_fast;
      command_.accept(std::move(judged), plan_.size() > 1);
    }
  }

  Command& command_;
  std::vector<PlannedCase> plan_;
  std::optional<Baseline> baseline_;
  std::vector<size_t> started_;  ///< The case of each request.
  std::vector<size_t> again_;
  std::map<size_t, Result> waiting_;
  size_t next_ = 0;
  size_t reported_ = 0;
  bool stopped_ = false;
};

}  // namespace

void run_suite(Command& command, const std::vector<LoadedJob>& jobs) {
  std::vector<PlannedCase> plan = plan_suite(jobs, command.options, command.devices(), command.report);
  // A sweep has many cases, but there is one window.
  if (!command.options.run.view.buffer.empty())
    plan = {jobs[0].job
                ? plan_case(jobs[0], case_of(*jobs[0].job, jobs[0].fixed), command.options, command.devices()[0])
                : plan[0]};
  Suite(command, std::move(plan)).run();
}

void list_cases(Command& command, const std::vector<LoadedJob>& jobs) {
  size_t bad = 0;
  const std::vector<PlannedCase> plan = plan_suite(jobs, command.options, {""}, command.report);
  for (const PlannedCase& each : plan) {
    Result result = each.result;
    try {
      if (each.job) rehearse(*each.job, resolve_params(*each.job, overrides_from(result.varied)));
    } catch (const Error& error) {
      result.status = Status::invalid;
      result.message = error.what();
    }
    if (result.is_good()) {
      command.terminal.line(case_name(result));
      result.command.clear();
      result.message = "not run: --dry-run";
      command.report.results.push_back(result);
    } else {
      ++bad;
      command.accept(result, true);
    }
  }
  command.terminal.line(fmt::format("{}, {} invalid; none was run", counted(plan.size(), "case"), bad));
}

}  // namespace clrun
