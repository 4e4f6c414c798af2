#pragma once

#include <optional>

#include "protocol/report.hpp"

namespace clrun {

/// A result to which the rules for a whole job have been applied. Only a JobVerdict makes one, and nothing else gets
/// into a report or wins a tuning, so no mode can forget them.
class Judged {
 public:
  const Result& operator*() const { return result_; }
  const Result* operator->() const { return &result_; }
  Result release() && { return std::move(result_); }

 private:
  friend class JobVerdict;
  explicit Judged(Result result) : result_(std::move(result)) {}

  Result result_;
};

/// Fails the last case of a job for what holds in every one of them: a check that compares nothing, checks that need
/// no kernel, or a buffer with only weak checks. That case also gets the warnings about weak checks and idle inputs.
class JobVerdict {
 public:
  /// Takes cases in the order of their numbers, one job after another. Of a job that has a case missing or failing,
  /// nothing more can be said.
  Judged add(Result result);

  /// One result for all the cases of a job, which have passed. If the whole job passes too, it says `message`.
  static Judged of_all(std::vector<Result> cases, std::string message);
  /// For the only case of a job.
  static Judged of_one(Result result) { return JobVerdict().add(std::move(result)); }
  /// The same for a variant of a tuning. If the job has a sweep, a check that this leaves unused may be another case's.
  static Judged of_variant(Result result, bool has_other_cases);
  /// For a job that has passed, and has got its mutants' score.
  static Judged of_mutants(Result result);

 private:
  void add_up(const Result& result);
  [[nodiscard]] std::optional<Error> problem(const Result& last) const;

  std::string job_;
  size_t cases_ = 0;                 ///< That have passed, from the first on.
  std::vector<CheckResult> checks_;  ///< Added up over those, in the order of the latest.
  bool is_vacuous_ = true;
};

/// The highest exit code among the results; 5 if every one was skipped.
int exit_code_of(const Report& report);

}  // namespace clrun
