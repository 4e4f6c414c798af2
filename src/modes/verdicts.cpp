#include "modes/verdicts.hpp"

#include <algorithm>

#include "modes/plan.hpp"

namespace clrun {
namespace {

/// Each check of a job, added up over its cases, in the order of the last.
std::vector<CheckResult> added_up(std::span<const Result> cases) {
  std::vector<CheckResult> checks = cases.back().checks;
  for (const Result& each : cases.first(cases.size() - 1)) {
    for (const CheckResult& check : each.checks) {
      const auto same = std::ranges::find(checks, check.place, &CheckResult::place);
      if (same != checks.end()) same->add(check);
    }
  }
  return checks;
}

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
std::string only_weak_checks(const std::vector<CheckResult>& checks) {
  for (const CheckResult& check : checks) {
    for (const std::string& buffer : check.outputs) {
      const auto suffices = [&](const CheckResult& other) {
        return contains(other.outputs, buffer) && (other.weakness.empty() || other.may_be_weak);
      };
      if (std::ranges::any_of(checks, suffices)) continue;
      return fmt::format(
          "{}: {} has only weak checks, which --validate does not accept\n    follow the warning, add "
          "another check, or add \"weak\": true to this one",
          check.place, buffer);
    }
  }
  return "";
}

std::string problem_of(std::span<const Result> cases, const std::vector<CheckResult>& checks) {
  const std::string_view always = cases.size() > 1 ? " in every case" : "";
  if (const auto idle = std::ranges::find(checks, 0, &CheckResult::compared); idle != checks.end()) {
    return fmt::format(
        "{}: this check compares nothing{}: its range is empty, its \"where\" never holds, or it is never reached",
        idle->place, always);
  }
  if (std::ranges::all_of(cases, &Result::vacuous)) {
    return fmt::format(
        "{}: the checks are vacuous: they also hold without the kernel having run{}; give the inputs values that the "
        "kernel must change",
        checks[0].place, always);
  }
  return cases.back().strict ? only_weak_checks(checks) : "";
}

}  // namespace

void judge_whole_job(std::span<Result> results) {
  Result& last = results.back();
  if (last.case_number + 1 != last.case_count || results.size() < last.case_count) return;
  const std::span<Result> cases = results.last(last.case_count);
  if (!std::ranges::all_of(cases,
                           [&](const Result& each) { return each.job == last.job && each.status == Status::passed; }) ||
      cases[0].case_number != 0)
    return;

  const std::vector<CheckResult> checks = added_up(cases);
  add_warnings(checks, last);
  const std::string problem = problem_of(cases, checks);
  if (problem.empty()) return;
  last.status = Status::failed;
  last.message = problem;
  // It takes all the cases to repeat this.
  const std::string narrowing = " " + set_options(last.varied);
  if (const size_t at = last.command.find(narrowing); !last.varied.empty() && at != std::string::npos)
    last.command.erase(at, narrowing.size());
}

int exit_code_of(const Report& report) {
  int code = 0;
  for (const Result& result : report.results) code = std::max(code, exit_code_of(result.status));
  const bool all_skipped = !report.results.empty() && std::ranges::count(report.results, Status::skipped,
                                                                         &Result::status) == std::ssize(report.results);
  return all_skipped ? exit_code_of(Status::no_device) : code;
}

}  // namespace clrun
