#include "engine/verdict.hpp"

#include "support.hpp"

namespace clrun::test {
namespace {

CheckResult check_of(const std::string& buffer, size_t line = 1) {
  CheckResult check;
  check.place = {"job.json", line, 1};
  check.compared = 8;
  check.outputs = {buffer};
  return check;
}

CheckResult weak_check_of(const std::string& buffer, size_t line = 1) {
  CheckResult check = check_of(buffer, line);
  check.weakness = "zeros would pass";
  return check;
}

Result case_with(std::vector<CheckResult> checks, Status status = Status::passed) {
  Result result;
  result.job = "job.json";
  result.purpose = Purpose::check;
  result.checks = std::move(checks);
  result.status = status;
  return result;
}

Result changed(Result result, const std::function<void(Result&)>& change) {
  change(result);
  return result;
}

std::string verdicts_of(std::vector<Result> cases) {
  return join(VerdictRules::of_job(std::move(cases)), " ", [](const Verdict& each) { return name_of(each->status); });
}

int exit_code_for(std::initializer_list<Status> statuses) {
  Report report;
  for (const Status status : statuses) report.results.push_back(case_with({}, status));
  return exit_code_of(report);
}

}  // namespace

TEST_CASE("a case without a check passes only if it merely builds") {
  const auto run_for = [](Purpose purpose, bool strict) {
    return verdicts_of({changed(case_with({}), [&](Result& each) {
      each.purpose = purpose;
      each.strict = strict;
    })});
  };
  CHECK(run_for(Purpose::build, true) == "passed");
  CHECK(run_for(Purpose::output, false) == "ran");
  CHECK(run_for(Purpose::output, true) == "failed");
  CHECK(run_for(Purpose::nothing, false) == "inconclusive");
  CHECK(run_for(Purpose::nothing, true) == "failed");
  CHECK(run_for(Purpose::check, false) == "inconclusive");
}

TEST_CASE("weak checks count only if they are so in every case that ran") {
  const Result weak = case_with({weak_check_of("y")});
  const Result sharp = case_with({check_of("y")});
  const Result skipped = case_with({}, Status::skipped);
  CHECK(verdicts_of({weak, weak}) == "inconclusive inconclusive");
  CHECK(verdicts_of({weak, sharp, weak}) == "passed passed passed");
  CHECK(verdicts_of({skipped, weak, skipped}) == "skipped inconclusive skipped");
  CHECK(verdicts_of({weak, case_with({}, Status::crashed)}) == "passed crashed");
  CHECK(verdicts_of({case_with({weak_check_of("y"), check_of("y", 2)})}) == "passed");
  CHECK(verdicts_of({case_with({weak_check_of("y"), check_of("z", 2)})}) == "inconclusive");
  CHECK(verdicts_of({changed(weak, [](Result& each) { each.checks[0].may_be_weak = true; })}) == "passed");
  CHECK(verdicts_of({changed(weak, [](Result& each) { each.unchanged = true; })}) == "passed");
  CHECK(verdicts_of({changed(weak, [](Result& each) { each.strict = true; })}) == "failed");
}

TEST_CASE("so do checks that need no kernel, or that compare nothing") {
  const Result sharp = case_with({check_of("y")});
  const Result vacuous = changed(sharp, [](Result& each) { each.vacuous = true; });
  const Result empty = changed(sharp, [](Result& each) { each.checks[0].compared = 0; });
  CHECK(verdicts_of({vacuous, vacuous}) == "inconclusive inconclusive");
  CHECK(verdicts_of({vacuous, sharp}) == "passed passed");
  CHECK(verdicts_of({empty, sharp}) == "passed passed");
  CHECK(verdicts_of({empty, case_with({}, Status::skipped)}) == "failed skipped");
}

TEST_CASE("a gap, a slowdown and an incomplete job each end a case whose checks hold") {
  const auto verdict_if = [](const std::function<void(Result&)>& change) {
    return verdicts_of({changed(case_with({check_of("y")}), change)});
  };
  CHECK(verdict_if([](Result& each) { each.gaps = {{{"job.json"}, "z is unchecked"}}; }) == "inconclusive");
  CHECK(verdict_if([](Result& each) { each.bench.slowdown = "slower"; }) == "failed");
  CHECK(verdict_if([](Result& each) { each.incomplete = "a pipe"; }) == "skipped");
}

TEST_CASE("a case is held back only while its job may yet be inconclusive") {
  VerdictRules verdict;
  const auto add = [&](const CheckResult& check, size_t number) {
    Result result = case_with({check});
    result.case_number = number;
    result.case_count = 4;
    return verdict.add(result).size();
  };
  CHECK(add(weak_check_of("y"), 0) == 0);
  CHECK(add(check_of("y"), 1) == 2);
  CHECK(add(weak_check_of("y"), 2) == 1);
  // The next job has some of its cases in another shard.
  CHECK(add(weak_check_of("y"), 1) == 0);
  CHECK(verdict.finish().at(0)->status == Status::passed);
}

TEST_CASE("any failure outranks inconclusive in the exit code") {
  CHECK(exit_code_for({Status::passed, Status::ran, Status::skipped}) == 0);
  CHECK(exit_code_for({Status::passed, Status::inconclusive, Status::skipped}) == 6);
  CHECK(exit_code_for({Status::inconclusive, Status::failed}) == 1);
  CHECK(exit_code_for({Status::crashed, Status::inconclusive, Status::failed}) == 4);
  CHECK(exit_code_for({Status::skipped}) == 5);
}

}  // namespace clrun::test
