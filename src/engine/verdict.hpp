#pragma once

#include <optional>
#include <vector>

#include "report/report.hpp"

// The one owner of the verdict. Workers report facts: which values are wrong, what a check cannot tell, what no check
// reads. The status that users see is a function of those results alone, and knows no device and no clock.
namespace clrun {

/// A result with its verdict. Only a VerdictRules makes one, and nothing else gets into a report or wins a tuning, so
/// no mode can forget a rule.
class Verdict {
 public:
  const Result& operator*() const { return result_; }
  const Result* operator->() const { return &result_; }
  Result release() && { return std::move(result_); }

 private:
  friend class VerdictRules;
  explicit Verdict(Result result) : result_(std::move(result)) {}

  Result result_;
};

/// Some rules are about one case. Others hold only if they do in every case of a job that ran: a check compares
/// nothing, the checks need no kernel, or a buffer has only weak checks.
class VerdictRules {
 public:
  /// Takes cases in the order of their numbers, one job after another, and returns those whose verdict is now known,
  /// in the same order. A case is held back while a rule for its whole job may still come to hold.
  std::vector<Verdict> add(Result result);
  /// Gives up those that are held back. Of a job that has a case missing, nothing more can be said.
  std::vector<Verdict> finish();

  /// For all the cases of one job.
  static std::vector<Verdict> of_job(std::vector<Result> cases);
  /// For the only case of a job.
  static Verdict of_one(Result result);
  /// One result for all the cases of a job. If the job passes, it says `message`.
  static Verdict of_all(std::vector<Result> cases, std::string message);
  /// For a variant of a tuning. If the job has a sweep, a check that this leaves unused may be another case's.
  static Verdict of_variant(Result result, bool has_other_cases);
  /// For a job that has its verdict, and has then got its mutants' score.
  static Verdict of_mutants(Result result);

 private:
  void add_up(const Result& result);
  [[nodiscard]] std::optional<Error> problem() const;
  void conclude();
  std::vector<Verdict> release();

  std::vector<Result> held_;

  /// What is known of the job whose cases are coming.
  struct Evidence {
    std::string job;
    size_t column = 0;
    size_t next_number = 0;
    size_t cases = 0;
    size_t cases_checked = 0;
    std::vector<CheckResult> checks;  ///< Added up over the latter.
    bool is_vacuous = true;
    bool is_unchanged = true;
    bool has_failed = false;
  };
  Evidence evidence_;
};

/// The highest exit code of any failure; else 6 if a case is inconclusive, and 5 if every one was skipped.
int exit_code_of(const Report& report);

}  // namespace clrun
