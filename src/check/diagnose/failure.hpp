#pragma once

#include "check/compare/comparison.hpp"

namespace clrun {

/// One value of a claim, looked at closely.
struct Sample {
  Number got, want;
  /// What passes. Unless the value had runs of its own, that is estimated from the sample.
  double low, high;

  [[nodiscard]] bool accepts(double value) const { return value >= low && value <= high; }
};

/// A check that has failed, and the means to look at any one of its values.
class Failure {
 public:
  Failure(Comparison& comparison, const Findings& found)
      : findings(found),
        subject(comparison.subject()),
        claim(subject.claim),
        wrong(comparison.wrong()),
        comparison_(comparison) {}

  Sample sample(size_t value);
  [[nodiscard]] bool is_unwritten(size_t value) const;
  /// The values of any nodes at one position.
  [[nodiscard]] std::vector<Cell> evaluate_at(size_t position, const Refs& nodes) const;

  [[nodiscard]] Graph& graph() const { return subject.graph(); }
  [[nodiscard]] size_t lanes() const { return subject.lanes(); }
  [[nodiscard]] const DerivedTolerance& tolerance(size_t lane) const { return comparison_.tolerance(lane); }

  const Findings& findings;
  const PreparedCheck& subject;
  const Claim& claim;
  const Bitmap& wrong;

 private:
  Comparison& comparison_;
  std::optional<Interpreter> sampler_;
};

}  // namespace clrun
