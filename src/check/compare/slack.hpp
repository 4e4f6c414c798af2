#pragma once

#include "check/compare/prepared_check.hpp"
#include "check/compare/value_pair.hpp"

namespace clrun {

/// Allows for rounding in the comparisons that a check makes itself: in its "where", in a condition, and in a count
/// on the left of an equation.
class Slack {
 public:
  explicit Slack(const PreparedCheck& subject);

  /// A truth: whether "where" holds however it is rounded.
  [[nodiscard]] Ref surely_compared() const { return surely_compared_; }
  /// Takes out the pairs whose "where" holds only by a rounding, and returns their values. There the kernel may
  /// rightly have done something else.
  std::vector<size_t> take_out_uncertain(std::vector<ValuePair>& pairs) const;
  /// Moves each left side that is a truth or a count as near to what is wanted as rounding can take it. Returns the
  /// values for which that takes more than the kernel's own way of rounding. It stops once more than `excused` have
  /// not got there.
  std::vector<size_t> ease_left_sides(std::vector<ValuePair>& pairs, int64_t excused, double cost_of_position) const;

 private:
  [[nodiscard]] std::vector<Cell> values_at(std::span<const ValuePair> pairs, const Refs& outputs, size_t each) const;

  const PreparedCheck& subject_;
  Ref surely_compared_;
};

}  // namespace clrun
