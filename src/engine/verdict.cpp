#include "engine/verdict.hpp"

#include <algorithm>
#include <tuple>

namespace clrun {
namespace {

void warn_once(Strings& warnings, const std::string& warning) {
  if (!contains(warnings, warning)) warnings.push_back(warning);
}

void add_warnings(const std::vector<CheckResult>& checks, Result& last) {
  Strings idle;
  for (size_t i = 0; i < checks.size(); ++i) {
    if (!checks[i].weakness.empty() && !checks[i].may_be_weak)
      warn_once(last.checks[i].warnings, "this check is weak: " + checks[i].weakness);
    for (const std::string& name : checks[i].idle_inputs) {
      const auto misses_it = [&](const CheckResult& check) {
        return contains(check.inputs, name) && !contains(check.idle_inputs, name);
      };
      // A weak check misses nothing, and says so itself.
      if (checks[i].weakness.empty() && std::ranges::none_of(checks, misses_it)) warn_once(idle, name);
    }
  }
  for (const std::string& name : idle) {
    warn_once(last.warnings, fmt::format("the input {} cannot change any verdict, so a kernel that ignored it would "
                                         "pass; give it values that matter more to the result",
                                         name));
  }
}

/// What is wrong with a buffer that has only weak checks, if there is one.
std::optional<Error> only_weak_checks(const std::vector<CheckResult>& checks) {
  for (const CheckResult& check : checks) {
    for (const std::string& buffer : check.outputs) {
      const auto suffices = [&](const CheckResult& other) {
        return contains(other.outputs, buffer) && (other.weakness.empty() || other.may_be_weak);
      };
      if (std::ranges::any_of(checks, suffices)) continue;
      return Error(Status::failed, check.place,
                   fmt::format("{} has only weak checks, which --validate does not accept\n    follow the warning, add "
                               "another check, or add \"weak\": true to this one",
                               buffer));
    }
  }
  return std::nullopt;
}

}  // namespace

void JobVerdict::add_up(const Result& result) {
  std::vector<CheckResult> checks = result.checks;
  for (CheckResult& check : checks) {
    const auto earlier = std::ranges::find(checks_, check.place, &CheckResult::place);
    if (earlier != checks_.end()) check.add(*earlier);
  }
  checks_ = std::move(checks);
  is_vacuous_ &= result.vacuous;
  job_ = result.job;
  ++cases_;
}

std::optional<Error> JobVerdict::problem(const Result& last) const {
  const std::string_view always = cases_ > 1 ? " in every case" : "";
  if (const auto idle = std::ranges::find(checks_, 0, &CheckResult::compared); idle != checks_.end()) {
    return Error(
        Status::failed, idle->place,
        fmt::format(
            "this check compares nothing{}: its range is empty, its \"where\" never holds, or it is never reached",
            always));
  }
  if (is_vacuous_ && !checks_.empty()) {
    return Error(
        Status::failed, checks_[0].place,
        fmt::format(
            "the checks are vacuous: they also hold without the kernel having run{}; give the inputs values that the "
            "kernel must change",
            always));
  }
  return last.strict ? only_weak_checks(checks_) : std::nullopt;
}

Judged JobVerdict::add(Result result) {
  if (result.case_number != cases_ || result.job != job_) *this = {};
  if (result.case_number != cases_ || result.status != Status::passed) return Judged(std::move(result));
  add_up(result);
  if (cases_ < result.case_count) return Judged(std::move(result));

  add_warnings(checks_, result);
  if (const std::optional<Error> error = problem(result)) {
    result.end_with(*error);
    if (cases_ > 1) result.command = result.job_command;
  }
  return Judged(std::move(result));
}

Judged JobVerdict::of_variant(Result result, bool has_other_cases) {
  const auto is_unused = [](const CheckResult& check) { return check.compared == 0; };
  if (has_other_cases && !std::ranges::all_of(result.checks, is_unused)) std::erase_if(result.checks, is_unused);
  return of_one(std::move(result));
}

Judged JobVerdict::of_mutants(Result result) {
  const Mutation& mutation = result.mutation;
  // No score is no proof of a good one, unless there is nothing to try.
  const bool has_untried = mutation.count(fates::untried) + mutation.count(fates::invalid) > 0 || mutation.found == 0;
  if (mutation.least_score > 0 && (mutation.score < 0 ? has_untried : mutation.score < mutation.least_score - 1e-9)) {
    result.status = Status::failed;
    result.message += fmt::format("; --min-score asks for {:g}%", 100 * mutation.least_score);
  }
  return Judged(std::move(result));
}

Judged JobVerdict::of_all(std::vector<Result> cases, std::string message) {
  Result summary;
  std::tie(summary.job, summary.device, summary.seed) = std::tie(cases[0].job, cases[0].device, cases[0].seed);
  std::tie(summary.reference, summary.against) = std::tie(cases[0].reference, cases[0].against);
  JobVerdict verdict;
  for (size_t i = 0; i < cases.size(); ++i) {
    std::tie(cases[i].case_number, cases[i].case_count) = std::pair(i, cases.size());
    summary.seconds += cases[i].seconds;
    Judged judged = verdict.add(std::move(cases[i]));
    if (!judged->is_good()) return judged;
    summary.warnings = judged->warnings;
  }
  summary.checks = verdict.checks_;
  add_warnings(verdict.checks_, summary);
  summary.message = std::move(message);
  return Judged(std::move(summary));
}

int exit_code_of(const Report& report) {
  int code = 0;
  for (const Result& result : report.results) code = std::max(code, exit_code_of(result.status));
  const bool all_skipped = !report.results.empty() && std::ranges::count(report.results, Status::skipped,
                                                                         &Result::status) == std::ssize(report.results);
  return all_skipped ? exit_code_of(Status::no_device) : code;
}

}  // namespace clrun
