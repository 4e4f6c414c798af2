#pragma once

#include <map>
#include <optional>

#include "base/bitmap.hpp"
#include "check/compare/sieve.hpp"

namespace clrun {

/// What comparing every value of a claim found.
struct Findings {
  uint64_t compared = 0;
  uint64_t wrong = 0;
  uint64_t unwritten = 0;
  uint64_t undecided = 0;
  double largest_error = 0;
  double largest_allowance = 0;
  uint64_t fingerprint = 0;  ///< Of the wrong values.

  [[nodiscard]] bool is_excused_by(double outliers) const {
    return unwritten == 0 && static_cast<double>(wrong) <= outliers * static_cast<double>(compared);
  }
};

/// One value of a claim, looked at closely.
struct Sample {
  Number got, want;
  /// What passes. Unless the value had runs of its own, that is estimated from the survey.
  double low, high;

  [[nodiscard]] bool accepts(double value) const { return value >= low && value <= high; }
};

/// Compares the two sides of a claim at every position. Values that the sieve leaves in doubt go to the judge.
class Comparison {
 public:
  Comparison(Planner& planner, const Claim& claim, KernelModel& model, Reference& reference,
             std::vector<Tolerance> tolerances, double outliers);

  Findings run();
  /// Whether run() would pass, at a guess that never says so wrongly. It stops at the first sign that it would not.
  bool holds();

  // After run():
  const Survey& survey();
  [[nodiscard]] const Bitmap& wrong() const { return wrong_; }
  Sample sample(size_t value);
  bool is_unwritten(size_t value);
  /// The values of any nodes at one position.
  std::vector<Cell> evaluate_at(size_t position, const Refs& nodes);

  [[nodiscard]] const Subject& subject() const { return subject_; }
  [[nodiscard]] const Claim& claim() const { return subject_.claim; }
  [[nodiscard]] Graph& graph() const { return subject_.planner.graph; }
  [[nodiscard]] const Gauge& gauge(size_t lane) const { return judge_.gauges[lane]; }
  [[nodiscard]] size_t lanes() const { return tolerances_.size(); }
  [[nodiscard]] bool is_derived() const { return !tolerances_[0].is_stated(); }

 private:
  void compare_all();
  void take(Sifted sifted);
  void leave_out_uncertain(std::vector<Doubt>& doubts);
  void give_benefit_of_doubt(std::vector<Doubt>& doubts);
  void sort_out(const std::vector<Doubt>& doubts);
  void hear_pending();
  void hear(std::span<const Doubt> doubts);
  void condemn(const Doubt& doubt);
  void count_undecided();
  void mark_too_wide();
  void mark_undecided(size_t value);
  [[nodiscard]] int64_t excused() const;
  std::vector<Cell> values_of(std::span<const Doubt> doubts, const std::function<Refs(size_t lane)>& outputs);

  std::vector<Tolerance> tolerances_;
  KernelModel& model_;
  Subject subject_;
  double outliers_;
  bool only_whether_ = false;
  Judge judge_;
  double sieve_cost_ = 0;
  std::optional<Survey> survey_;
  std::optional<Program> sampler_;

  Findings findings_;
  Bitmap wrong_;
  std::optional<Bitmap> undecided_;
  /// Doubts that wait for their runs: those that are about as far off as rounding takes some values, and the others.
  std::vector<Doubt> near_, far_;
  /// The check has failed, and the far doubts that were heard were wrong. The rest are then taken to be, with no run.
  bool far_is_wrong_ = false;
  std::map<size_t, Ruling> first_wrong_;
};

}  // namespace clrun
