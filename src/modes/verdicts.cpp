#include "modes/verdicts.hpp"

#include <algorithm>

namespace clrun {

void judge_whole_job(std::span<Result> results) {
  Result& last = results.back();
  if (last.case_number + 1 != last.case_count || results.size() < last.case_count) return;
  const std::span<Result> cases = results.last(last.case_count);
  if (!std::ranges::all_of(cases,
                           [&](const Result& each) { return each.job == last.job && each.status == Status::passed; }) ||
      cases[0].case_number != 0)
    return;

  std::string problem;
  const std::string_view always = cases.size() > 1 ? " in every case" : "";
  for (const CheckResult& check : last.checks) {
    const auto compares = [&](const Result& each) {
      return std::ranges::any_of(
          each.checks, [&](const CheckResult& same) { return same.place == check.place && same.compared > 0; });
    };
    if (problem.empty() && std::ranges::none_of(cases, compares)) {
      problem = fmt::format(
          "{}: this check compares nothing{}: its range is empty, its \"where\" never holds, or it is never reached",
          check.place, always);
    }
  }
  if (problem.empty() && std::ranges::all_of(cases, &Result::vacuous)) {
    problem = fmt::format(
        "{}: the checks are vacuous: they also hold without the kernel having run{}; give the inputs values that the "
        "kernel must change",
        last.checks[0].place, always);
  }
  if (problem.empty()) return;
  last.status = Status::failed;
  last.message = problem;
}

int exit_code_of(const Report& report) {
  int code = 0;
  for (const Result& result : report.results) code = std::max(code, exit_code_of(result.status));
  const bool all_skipped = !report.results.empty() && std::ranges::count(report.results, Status::skipped,
                                                                         &Result::status) == std::ssize(report.results);
  return all_skipped ? exit_code_of(Status::no_device) : code;
}

}  // namespace clrun
