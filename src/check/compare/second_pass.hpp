#pragma once

#include "check/compare/derived_tolerance.hpp"

namespace clrun {

/// Takes the runs of a reference at the values that the first pass has left, until each passes or there are no more.
class SecondPass {
 public:
  SecondPass(Evaluator& evaluator, const Space& space, Reference& reference);

  /// `pairs` are in rising order. `excused` is how many may be wrong without failing the check; it is negative if the
  /// check has failed already. Once it has, costly runs are left out and the tolerances estimated from the others.
  std::vector<AcceptedRange> rule(std::span<const ValuePair> pairs, int64_t excused);
  /// What would pass, whatever the kernel gave. It is estimated from fewer runs if all would cost more than `budget`.
  std::vector<AcceptedRange> measure(std::span<const ValuePair> values, double budget);
  /// How many positions can have all their runs for `budget` operations.
  size_t affordable(double budget);

  [[nodiscard]] const DerivedTolerance& tolerance_of(const ValuePair& pair) const {
    return tolerances[pair.value % tolerances.size()];
  }

  std::vector<DerivedTolerance> tolerances;

 private:
  class Lot;

  Evaluator& evaluator_;
  const Space& space_;
  Reference& reference_;
  double work_ = 0;
};

}  // namespace clrun
