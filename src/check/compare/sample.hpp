#pragma once

#include "check/compare/prepared_check.hpp"
#include "check/compare/second_pass.hpp"

namespace clrun {

/// What a check would let pass, at a seeded sample of its values. For an assignment it does not depend on what the
/// kernel wrote.
struct CheckSample {
  std::vector<size_t> positions;
  /// Every lane of each position, in order. Their `got` is their `want`.
  std::vector<ValuePair> values;
  std::vector<AcceptedRange> ranges;
  bool is_complete = false;  ///< The sample is all that the check compares.

  /// For each lane: what a value's width is held against, if the value itself is smaller. 0 if nothing says.
  std::vector<double> yardsticks;
  /// For each lane: the most that rounding is allowed, as a part of DerivedTolerance::scale.
  std::vector<double> usual_tolerances;
  /// The median of that.
  std::vector<double> median_tolerances;
  double largest_tolerance = 0;
  std::vector<bool> undecided;

  /// Whether a value that passes proves nothing, because `width` is more than a tenth of a typical wanted value.
  [[nodiscard]] bool is_too_wide(size_t lane, double want, double width) const;
  [[nodiscard]] bool is_mostly_undecided() const;
};

/// It also sets the typical size in each of the second pass's tolerances. `budget` is a rough count of operations.
CheckSample take_sample(const PreparedCheck& subject, Ref surely_compared, SecondPass& second_pass, double budget);

/// One from each of `count` equal stretches of 0..size.
std::vector<size_t> spread_over(size_t size, size_t count);
/// The upper quartile of the distinct sizes, so that neither zeros nor a sentinel that stands in many places sets it.
double typical_of(std::vector<double> sizes);

}  // namespace clrun
