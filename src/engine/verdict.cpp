#include "engine/verdict.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace clrun {
namespace {

Error nothing_checked(const CaseLabel& label, std::string_view cause) {
  return {Status::inconclusive, label.start.file.empty() ? FilePlace{label.job} : label.start,
          fmt::format("nothing was checked: {}", cause)};
}

void end_as_inconclusive(Result& result, const Error& reason) {
  result.end_with(reason);
  if (result.strict) result.status = Status::failed;
}

/// The rules for one case, whose checks have all held.
void judge_case(Result& result) {
  if (!result.bench.slowdown.empty()) {
    result.end_with(Error(Status::failed, result.bench.slowdown));
  } else if (!result.incomplete.empty()) {
    result.end_with(Error(Status::skipped, "it runs, but the job is incomplete: " + result.incomplete));
  } else if (result.purpose == Purpose::output && !result.strict) {
    result.status = Status::ran;
  } else if (result.purpose == Purpose::output || result.purpose == Purpose::nothing) {
    end_as_inconclusive(result, nothing_checked(result, "the job has no check\n    add \"expect\" or \"reference\""));
  } else if (!result.gaps.empty() && !result.unchanged) {
    end_as_inconclusive(
        result,
        Error(Status::inconclusive, join(result.gaps, "\n", [](const Finding& gap) { return gap.text; }), result.gaps));
  }
}

/// The first buffer that has only weak checks, if there is one.
std::optional<Error> only_weak_checks(const std::vector<CheckResult>& checks) {
  for (const CheckResult& check : checks) {
    for (const std::string& buffer : check.outputs) {
      const auto suffices = [&](const CheckResult& other) {
        return contains(other.outputs, buffer) && (other.weakness.empty() || other.may_be_weak);
      };
      if (std::ranges::any_of(checks, suffices)) continue;
      if (check.is_circular) return Error(Status::inconclusive, check.place, check.weakness);
      return Error(Status::inconclusive, check.place,
                   fmt::format("{} has only weak checks: {}\n    or add another check, or \"weak\": true to this one "
                               "if that is meant",
                               buffer, check.weakness));
    }
  }
  return std::nullopt;
}

/// What a pass leaves open in every case, as remarks on one of them.
void add_remarks(const std::vector<CheckResult>& checks, Result& last) {
  for (const CheckResult& check : checks) {
    if (!check.weakness.empty() && !check.may_be_weak) {
      const auto own = std::ranges::find(last.checks, check.place, &CheckResult::place);
      if (own != last.checks.end()) {
        add_once(own->warnings, "this check is weak: " + check.weakness);
      } else {
        add_once(last.warnings, fmt::format("{}: this check is weak: {}", check.place.text(), check.weakness));
      }
    }
    for (const std::string& branch : check.untaken) add_once(last.notes, branch);
    for (const std::string& name : check.idle_inputs) {
      const auto misses_it = [&](const CheckResult& other) {
        return contains(other.inputs, name) && !contains(other.idle_inputs, name);
      };
      // A weak check misses nothing, and says so itself.
      if (!check.weakness.empty() || std::ranges::any_of(checks, misses_it)) continue;
      add_once(last.warnings, fmt::format("the input {} cannot change any verdict, so a kernel that ignored it would "
                                          "pass; give it values that matter more to the result",
                                          name));
    }
  }
}

}  // namespace

void VerdictRules::add_up(const Result& result) {
  ++evidence_.cases;
  evidence_.next_number = result.case_number + 1;
  evidence_.has_failed |= result.is_failure();
  if (!result.checks_held() || (result.checks.empty() && result.purpose != Purpose::check)) return;
  for (const CheckResult& check : result.checks) {
    const auto earlier = std::ranges::find(evidence_.checks, check.place, &CheckResult::place);
    if (earlier == evidence_.checks.end()) {
      evidence_.checks.push_back(check);
    } else {
      earlier->add(check);
    }
  }
  evidence_.is_vacuous &= result.vacuous || result.checks.empty();
  evidence_.is_unchanged &= result.unchanged;
  ++evidence_.cases_checked;
}

std::optional<Error> VerdictRules::problem() const {
  const std::vector<CheckResult>& checks = evidence_.checks;
  if (evidence_.cases_checked == 0 || evidence_.has_failed) return std::nullopt;
  const std::string_view always = evidence_.cases_checked > 1 ? " in every case" : "";
  if (const auto idle = std::ranges::find(checks, 0, &CheckResult::compared); idle != checks.end()) {
    return Error(Status::failed, idle->place,
                 fmt::format("this check compares nothing{}: its range is empty, its \"where\" never holds, or it is "
                             "never reached",
                             always));
  }
  if (evidence_.is_unchanged) return std::nullopt;
  if (checks.empty())
    return nothing_checked(held_.back(),
                           "neither side writes any value\n    check the global size and the bounds test");
  if (evidence_.is_vacuous && !std::ranges::all_of(checks, &CheckResult::may_be_weak)) {
    return Error(Status::inconclusive, checks[0].place,
                 fmt::format("the checks are vacuous: they also hold without the kernel having run{}\n    give the "
                             "inputs values that the kernel must change, or the checks \"weak\": true if that is meant",
                             always));
  }
  return only_weak_checks(checks);
}

void VerdictRules::conclude() {
  const std::optional<Error> found = problem();
  if (!found && !evidence_.has_failed) add_remarks(evidence_.checks, held_.back());
  for (Result& result : held_) {
    if (!found || result.status != Status::passed) continue;
    end_as_inconclusive(result, *found);
    if (evidence_.cases > 1) result.command = result.job_command;
  }
}

std::vector<Verdict> VerdictRules::release() {
  std::vector<Verdict> judged;
  for (Result& result : std::exchange(held_, {})) judged.push_back(Verdict(std::move(result)));
  return judged;
}

std::vector<Verdict> VerdictRules::finish() {
  evidence_ = {};
  return release();
}

std::vector<Verdict> VerdictRules::add(Result result) {
  const bool goes_on =
      result.job == evidence_.job && result.column == evidence_.column && result.case_number >= evidence_.next_number;
  std::vector<Verdict> known = goes_on ? std::vector<Verdict>() : finish();
  std::tie(evidence_.job, evidence_.column) = std::tie(result.job, result.column);
  if (result.status == Status::passed) judge_case(result);
  // A worker ends a case so if its reference has given nothing.
  if (result.status == Status::inconclusive && result.strict) result.status = Status::failed;
  add_up(result);
  const bool is_last = evidence_.cases == result.case_count;
  held_.push_back(std::move(result));
  if (is_last) conclude();
  if (is_last || !problem()) std::ranges::move(release(), std::back_inserter(known));
  return known;
}

std::vector<Verdict> VerdictRules::of_job(std::vector<Result> cases) {
  VerdictRules verdict;
  std::vector<Verdict> judged;
  for (size_t i = 0; i < cases.size(); ++i) {
    std::tie(cases[i].case_number, cases[i].case_count) = std::pair(i, cases.size());
    std::ranges::move(verdict.add(std::move(cases[i])), std::back_inserter(judged));
  }
  return judged;
}

Verdict VerdictRules::of_one(Result result) { return of_job({std::move(result)}).at(0); }

Verdict VerdictRules::of_variant(Result result, bool has_other_cases) {
  // The reference of a tuning may well be one of its variants. That one can be timed, though it has not passed.
  if (std::ranges::any_of(result.checks, &CheckResult::is_circular) && !result.strict) result.purpose = Purpose::output;
  const auto is_unused = [](const CheckResult& check) { return check.compared == 0; };
  if (has_other_cases && !std::ranges::all_of(result.checks, is_unused)) std::erase_if(result.checks, is_unused);
  return of_one(std::move(result));
}

Verdict VerdictRules::of_mutants(Result result) {
  const Mutation& mutation = result.mutation;
  // No score is no proof of a good one, unless there is nothing to try.
  const bool has_untried = mutation.count(fates::untried) + mutation.count(fates::invalid) > 0 || mutation.found == 0;
  if (mutation.least_score > 0 && (mutation.score < 0 ? has_untried : mutation.score < mutation.least_score - 1e-9)) {
    result.status = Status::failed;
    result.message += fmt::format("; --min-score asks for {:g}%", 100 * mutation.least_score);
  }
  return Verdict(std::move(result));
}

Verdict VerdictRules::of_all(std::vector<Result> cases, std::string message) {
  const std::vector<Verdict> judged = of_job(std::move(cases));
  const auto is_failure = [](const Verdict& each) { return each->is_failure(); };
  const auto status_of = [](const Verdict& each) { return each->status; };
  for (const auto first :
       {std::ranges::find_if(judged, is_failure), std::ranges::find(judged, Status::inconclusive, status_of)}) {
    if (first != judged.end()) return *first;
  }
  const auto first = std::ranges::find_if(judged, has_succeeded, status_of);
  if (first == judged.end()) return judged.at(0);

  Result summary;
  const auto shared = [](auto& each) {
    return std::tie(each.job, each.device, each.seed, each.status, each.reference, each.against, each.unchanged,
                    each.sanitized);
  };
  shared(summary) = shared(**first);
  VerdictRules all;
  for (const Verdict& each : judged) {
    summary.seconds += each->seconds;
    all.add_up(*each);
    for (const std::string& warning : each->warnings) add_once(summary.warnings, warning);
    for (const std::string& note : each->notes) add_once(summary.notes, note);
  }
  summary.checks = all.evidence_.checks;
  add_remarks(all.evidence_.checks, summary);
  summary.message = std::move(message);
  return Verdict(std::move(summary));
}

int exit_code_of(const Report& report) {
  const auto count = [&](Status status) { return std::ranges::count(report.results, status, &Result::status); };
  int code = 0;
  for (const Result& result : report.results) {
    if (result.status != Status::inconclusive) code = std::max(code, exit_code_of(result.status));
  }
  if (code != 0 || report.results.empty()) return code;
  if (count(Status::inconclusive) > 0) return exit_code_of(Status::inconclusive);
  return count(Status::skipped) == std::ssize(report.results) ? exit_code_of(Status::no_device) : 0;
}

}  // namespace clrun
