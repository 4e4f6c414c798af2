#include "engine/suite.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/base/clock.hpp"
#include "core/base/interrupt.hpp"
#include "engine/baseline.hpp"
#include "engine/compiler_retry.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// An element or a work-item that some cases lack leaves their verdicts alone. If all do, the command is wrong.
void require_answers(const std::vector<Result>& results) {
  for (const Result& result : results) {
    for (const Setting& refusal : result.unanswered) {
      const auto has_answer = [&](const Result& other) {
        return (other.checks_held() || !other.launches.empty()) &&
               find_named(other.unanswered, refusal.name) == nullptr;
      };
      if (!refusal.value.empty() && std::ranges::none_of(results, has_answer))
        refuse("{}: {}", refusal.name, refusal.value);
    }
  }
}

/// Runs planned cases on all workers, and reports them in the order of the plan whichever ends first.
class Suite {
 public:
  Suite(Engine& engine, std::vector<PlannedCase> plan) : engine_(engine), plan_(std::move(plan)) {
    if (!engine.options.baseline.empty()) baseline_.emplace(engine.options.baseline, engine.options.max_slowdown);
  }

  void run() {
    const double start = now();
    queue_.takes_link_trouble = true;
    queue_.on_wait = [&](const std::string& activity) {
      engine_.observer.on_progress(Progress::at(reported_ + waiting_.size(), plan_.size(), now() - start, activity));
    };
    for (size_t index = 0; index < plan_.size(); ++index) {
      const auto request = [this, index]() -> std::optional<Request> {
        if (!stopped_ && !plan_[index].job) finish(index, plan_[index].result);
        return stopped_ || !plan_[index].job ? std::nullopt : std::optional(plan_[index].full_request());
      };
      queue_.add_last({request, [this, index](Reply reply) { take(index, std::move(reply)); }});
    }
    try {
      engine_.scheduler.run(queue_);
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
    require_answers(engine_.report.results);
  }

 private:
  void run_again(size_t index, const Request& request, const std::string& host) {
    queue_.add_next(
        {[request] { return request; }, [this, index](Reply reply) { take(index, std::move(reply)); }, host});
  }

  void take(size_t index, Reply reply) {
    const std::string host = reply.outcome.host;
    Result result = plan_[index].complete(std::move(reply));
    for (const auto& [asked, reason] : result.unanswered) {
      if (plan_.size() > 1 && !reason.empty()) result.warnings.push_back(fmt::format("{}: {}", asked, reason));
    }
    if (baseline_ && baseline_->wants_another_measurement(result))
      return run_again(index, plan_[index].full_request(), host);
    if (retries_.contains(index)) {
      retries_.at(index).take(result);
    } else if (CompilerRetry::suits(plan_[index], result) && retried_.emplace(result.job, result.column).second) {
      stopped_ |= engine_.options.fail_fast;
      retries_.try_emplace(index, plan_[index], std::move(result));
    } else {
      return finish(index, std::move(result));
    }
    if (const std::optional<Request> next = retries_.at(index).next()) return run_again(index, *next, host);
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
  Queue queue_;
  std::map<size_t, CompilerRetry> retries_;
  std::set<std::pair<std::string, size_t>> retried_;  ///< Once for each job on each device is enough.
  std::map<size_t, Result> waiting_;

  size_t reported_ = 0;
  bool stopped_ = false;
};

void require_no_frames_in(const std::string& folder) {
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
    if (file.path().extension() == ".png" &&
        file.path().stem().string().find_first_not_of("0123456789") == std::string::npos)
      refuse("{} holds numbered pictures already, such as {}; remove them, or record into another folder", folder,
             file.path().filename().string());
  }
}

}  // namespace

void run_suite(Engine& engine, const std::vector<LoadedJob>& jobs) {
  const std::vector<Options> devices = for_each_device(engine.options, engine.scheduler);
  std::vector<PlannedCase> plan = plan_suite(jobs, devices, engine.report);
  if (!engine.options.wanted.view.buffer.empty()) {
    if (jobs.size() > 1) refuse("--view shows one job, and {} were named", jobs.size());
    require_no_frames_in(engine.options.wanted.view.record);
    // A sweep has many cases, but there is one window.
    if (jobs[0].job) plan = {plan_case(jobs[0], case_of(*jobs[0].job, jobs[0].fixed), devices[0])};
  }
  Suite(engine, std::move(plan)).run();
}

void list_cases(Engine& engine, const std::vector<LoadedJob>& jobs) {
  VerdictRules verdict;
  for (const PlannedCase& each : plan_suite(jobs, {engine.options}, engine.report)) {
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
