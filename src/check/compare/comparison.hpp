#pragma once

#include <map>
#include <optional>

#include "check/compare/first_pass.hpp"
#include "check/compare/slack.hpp"
#include "check/compare/undecided.hpp"

namespace clrun {

/// What comparing every value of a claim found.
struct Findings {
  uint64_t compared = 0;
  uint64_t wrong = 0;
  uint64_t unwritten = 0;
  uint64_t undecided = 0;
  uint64_t rounded = 0;
  double largest_error = 0;
  double largest_tolerance = 0;
  uint64_t fingerprint = 0;  ///< Of the wrong values.

  [[nodiscard]] bool is_excused_by(double outliers) const {
    return unwritten == 0 && static_cast<double>(wrong) <= outliers * static_cast<double>(compared);
  }
};

/// Compares the two sides of a claim at every position.
///
/// The first pass passes most values. The pairs that it leaves are *near* if they are about as far off as rounding
/// takes some values of the sample, and otherwise *far*. Far ones get their runs first, a few at a time, because they
/// show soonest that the check fails. From then on the second pass may leave out costly runs.
class Comparison {
 public:
  explicit Comparison(const PreparedCheck& subject);

  Findings run();
  /// Whether run() would pass, at a guess that never says so wrongly. It stops at the first sign that it would not.
  bool holds();

  /// In place of run(), takes some values to be the wrong ones.
  Findings take_as_wrong(const Bitmap& values, uint64_t compared);

  // After either:
  const CheckSample& sample();
  [[nodiscard]] const Bitmap& wrong() const { return wrong_; }
  /// The first few wrong values that had runs, by their numbers.
  [[nodiscard]] const std::map<size_t, std::pair<ValuePair, AcceptedRange>>& first_wrong() const {
    return first_wrong_;
  }
  [[nodiscard]] const PreparedCheck& subject() const { return subject_; }
  [[nodiscard]] const DerivedTolerance& tolerance(size_t lane) const { return second_pass_.tolerances[lane]; }
  /// A rough count of the operations for one position, without the tables that it looks up.
  [[nodiscard]] double cost_of_position() const { return first_pass_cost_; }
  [[nodiscard]] bool where_is_uncertain() const { return slack_.surely_compared() != subject_.claim.where; }

 private:
  void compare_all(bool stops_at_failure);
  void take(FirstPassResult passed_over);
  void sort_out(const std::vector<ValuePair>& pairs);
  void test_far_pairs();
  void test_near_pairs();
  void test_with_runs(std::span<const ValuePair> pairs);
  void mark_wrong(const ValuePair& pair);
  void summarise();
  /// How many more values may be wrong without the check surely failing. Negative if it has.
  [[nodiscard]] int64_t excused() const;
  [[nodiscard]] bool has_failed() const { return excused() < 0; }

  const PreparedCheck& subject_;
  Slack slack_;
  SecondPass second_pass_;
  double first_pass_cost_ = 0;
  std::optional<CheckSample> sample_;

  Findings findings_;
  Bitmap wrong_;
  Bitmap rounded_;
  Undecided undecided_;
  std::vector<ValuePair> near_, far_;  ///< Those that wait for their runs.
  /// Far pairs are taken to be wrong with no run: the check has failed, and those that had runs were wrong.
  bool far_is_wrong_ = false;
  std::map<size_t, std::pair<ValuePair, AcceptedRange>> first_wrong_;
};

}  // namespace clrun
