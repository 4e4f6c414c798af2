#pragma once

#include "check/compare/comparison.hpp"
#include "check/wide/values.hpp"

namespace clrun::wide {

/// What the errors of a check are held against.
class Scales {
 public:
  Scales(Comparison& comparison, const Findings& findings, const Scope& scope);

  /// The size of a value, or that of a typical one if that is more.
  [[nodiscard]] double of(const Value& value) const {
    const double size = std::fabs(value.want);
    const double typical = lane_of(value).typical;
    return size > typical && size < INFINITY ? size : typical;
  }
  [[nodiscard]] double typical(size_t lane) const { return lanes_[lane].typical; }
  [[nodiscard]] double peak(const Value& value) const { return lane_of(value).peak; }
  /// For an update that changes its values by little, how little as a part of them. Otherwise 1.
  [[nodiscard]] double change(const Value& value) const { return lane_of(value).change; }
  [[nodiscard]] bool has_small_change() const;
  /// By what part the reference changes the very buffer that is checked, however large that is; 0 for an output.
  [[nodiscard]] double change_in_place(size_t lane) const { return lanes_[lane].change_in_place; }
  /// The part of a value that is surely seen if the copy in double is off by it. It is a few ulp of a float, or less
  /// where a small change or one term of a long sum is at stake.
  [[nodiscard]] double resolution(size_t lane) const;

  Values sample;     ///< At the positions of the comparison's own.
  double terms = 1;  ///< The most that any value is the sum of, roughly.

 private:
  struct OfLane {
    double typical;
    double peak = 0;  ///< The largest in the sample.
    double change = 1;
    double change_in_place = 0;
  };

  [[nodiscard]] const OfLane& lane_of(const Value& value) const { return lanes_[value.number % lanes_.size()]; }
  void measure_change(const PreparedCheck& subject, const std::vector<size_t>& positions, const ContentsPtr& before);

  std::vector<OfLane> lanes_;
};

/// Whether a claim reads the results of a reference that is no expression.
bool reads_reference(const Claim& claim);

}  // namespace clrun::wide
