#include "engine/suite.hpp"

#include <map>

#include "core/base/clock.hpp"
#include "core/base/interrupt.hpp"
#include "engine/baseline.hpp"
#include "engine/compiler_retry.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// Runs planned cases on all workers, and reports them in the order of the plan whichever ends first.
class Suite {
 public:
  Suite(Engine& engine, std::vector<PlannedCase> plan) : engine_(engine), plan_(std::move(plan)) {
    if (!engine.options.baseline.empty()) baseline_.emplace(engine.options.baseline, engine.options.max_slowdown);
  }

  void run() {
    const double start = now();
    const auto show_progress = [&](const std::string& activity) {
      engine_.observer.on_progress(Progress::at(reported_ + waiting_.size(), plan_.size(), now() - start, activity));
    };
    try {
      engine_.pool.run([&] { return next_request(); },
                       [&](size_t number, Reply reply) { take(started_[number], std::move(reply)); }, show_progress);
    } catch (const Interrupted&) {
      for (auto& [index, retry] : retries_) waiting_.emplace(index, std::move(retry).finish());
      for (size_t index = reported_; index < plan_.size(); ++index) {
        if (!waiting_.contains(index)) engine_.report.unfinished.push_back(case_name(plan_[index].result));
      }
      for (auto& [index, result] : waiting_) engine_.accept(verdict_.add(std::move(result)), true);
      engine_.accept(verdict_.finish(), true);
      engine_.observer.on_end(engine_.report.results);
      throw;
    }
    engine_.accept(verdict_.finish(), plan_.size() > 1);
    if (plan_.size() != 1) engine_.observer.on_end(engine_.report.results);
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
    return retries_.contains(index) ? retries_.at(index).next() : plan_[index].full_request();
  }

  void take(size_t index, Reply reply) {
    Result result = plan_[index].complete(std::move(reply));
    if (baseline_ && baseline_->wants_another_measurement(result)) return again_.push_back(index);
    if (retries_.contains(index)) {
      retries_.at(index).take(result);
    } else if (CompilerRetry::suits(plan_[index], result) && retried_.emplace(result.job, result.column).second) {
      stopped_ |= engine_.options.fail_fast;
      retries_.try_emplace(index, plan_[index], std::move(result));
    } else {
      return finish(index, std::move(result));
    }
    if (retries_.at(index).next()) return again_.push_back(index);
    finish(index, std::move(retries_.extract(index).mapped()).finish());
  }

  void finish(size_t index, Result result) {
    stopped_ |= result.is_failure() && engine_.options.fail_fast;
    waiting_.emplace(index, std::move(result));
    for (; waiting_.contains(reported_); ++reported_) {
      for (Verdict& judged : verdict_.add(std::move(waiting_.extract(reported_).mapped()))) {
        stopped_ |= judged->is_failure() && engine_.options.fail_fast;
        engine_.accept(std::move(judged), plan_.size() > 1);
      }
    }
  }

  Engine& engine_;
  std::vector<PlannedCase> plan_;
  std::optional<Baseline> baseline_;
  VerdictRules verdict_;
  std::vector<size_t> started_;  ///< The case of each request.
  std::vector<size_t> again_;
  std::map<size_t, CompilerRetry> retries_;
  std::set<std::pair<std::string, size_t>> retried_;  ///< Once for each job on each device is enough.
  std::map<size_t, Result> waiting_;
  size_t next_ = 0;
  size_t reported_ = 0;
  bool stopped_ = false;
};

}  // namespace

void run_suite(Engine& engine, const std::vector<LoadedJob>& jobs) {
  const Strings devices = device_selectors(engine.options, engine.pool);
  std::vector<PlannedCase> plan = plan_suite(jobs, engine.options, devices, engine.report);
  if (!engine.options.run.view.buffer.empty()) {
    if (jobs.size() > 1) refuse("--view shows one job, and {} were named", jobs.size());
    // A sweep has many cases, but there is one window.
    if (jobs[0].job) plan = {plan_case(jobs[0], case_of(*jobs[0].job, jobs[0].fixed), engine.options, devices[0])};
  }
  Suite(engine, std::move(plan)).run();
}

void list_cases(Engine& engine, const std::vector<LoadedJob>& jobs) {
  VerdictRules verdict;
  for (const PlannedCase& each : plan_suite(jobs, engine.options, {""}, engine.report)) {
    Result result = each.result;
    try {
      if (each.job) each.job->check_case(resolve_params(*each.job, overrides_from(*each.job, result.varied)));
      if (each.job) result.end_with(Error(Status::skipped, "not run: --dry-run"));
    } catch (const Error& error) {
      result.end_with(error);
    }
    engine.accept(verdict.add(std::move(result)), true);
  }
  engine.observer.on_end(engine.report.results);
}

}  // namespace clrun
