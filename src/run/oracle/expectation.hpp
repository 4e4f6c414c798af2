#pragma once

#include "run/oracle/estimator.hpp"
#include "run/oracle/expected.hpp"

namespace clrun {

/// What a reference has given for some data. A worker keeps the latest, for the next case may have the same.
struct Knowledge {
  std::string key;
  Strings files;
  uint64_t digest_of_files = 0;
  Estimator estimator;
  std::map<std::string, Expected> buffers;
  int rounds = 0;  ///< Of nudges, so far.
};

/// A reference for one case, through all its attempts. It runs when it is first needed.
class Expectation {
 public:
  /// `role` starts a message about it. `latest` is the worker's.
  Expectation(std::unique_ptr<Oracle> oracle, std::string role, std::shared_ptr<Knowledge>& latest)
      : oracle_(std::move(oracle)), role_(std::move(role)), latest_(latest) {}

  /// Runs it, unless that has been done. What goes wrong there is reported as the reference's.
  void consult(const Inquiry& inquiry);

  // After consult():
  /// Null if it has not given or changed that buffer.
  [[nodiscard]] const Expected* given(const std::string& name) const;
  /// The same, or else what the buffer started with. An output that it has not given is refused.
  [[nodiscard]] ContentsPtr contents_of(const Buffer& buffer) const;
  /// Makes a check that reads it. A failure within an estimate stands only once that has been widened as far as the
  /// reference's own behaviour justifies, and a pass only if the values are not ones that must be exact.
  CheckResult judge(const Inquiry& inquiry, const FilePlace& place, const std::function<CheckResult()>& check);

  [[nodiscard]] Oracle& oracle() const { return *oracle_; }
  [[nodiscard]] Strings files() const { return known_ ? known_->files : oracle_->files; }

 private:
  using Estimates = std::map<std::string, std::optional<Estimate>>;

  [[nodiscard]] Estimates estimates() const;
  CheckResult check_with(const Estimates& others, const std::function<CheckResult()>& check);
  CheckResult check_and_widen(const Inquiry& inquiry, const std::function<CheckResult()>& check);
  void learn(const Inquiry& inquiry, std::string key);
  Answers ask(const Inquiry& inquiry, const std::string& key);
  std::optional<Answers> try_nudged(Inquiry inquiry, const Nudge& nudge);
  void widen(const Inquiry& inquiry);
  bool only_moves_values(const Inquiry& inquiry, const std::string& name);

  std::unique_ptr<Oracle> oracle_;
  std::string role_;
  std::shared_ptr<Knowledge>& latest_;
  std::shared_ptr<Knowledge> known_;
  /// For each check that has failed, by its place, the estimates that it failed with. Another attempt gets the same.
  std::map<std::string, Estimates> failed_with_;
};

}  // namespace clrun
