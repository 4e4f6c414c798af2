#pragma once

#include "check/compare/lane_allowance.hpp"

namespace clrun {

/// Takes the runs of a reference at the values that are in doubt, until each passes or there are no more.
class Judge {
 public:
  Judge(Evaluator& evaluator, const Space& space, Reference& reference);

  /// `doubts` are in rising order. `excused` is how many may be wrong without failing the check; it is negative if the
  /// check has failed already. Once it has, costly runs are left out and the allowances estimated from the others.
  std::vector<Ruling> rule(std::span<const Doubt> doubts, int64_t excused);
  /// What would pass, whatever the kernel gave. It is estimated from fewer runs if all would cost more than `budget`.
  std::vector<Ruling> measure(std::span<const Doubt> values, double budget);
  /// How many positions can have all their runs for `budget` operations.
  size_t affordable(double budget);

  [[nodiscard]] const LaneAllowance& allowance_of(const Doubt& doubt) const {
    return allowances[doubt.value % allowances.size()];
  }

  std::vector<LaneAllowance> allowances;

 private:
  class Lot;

  Evaluator& evaluator_;
  const Space& space_;
  Reference& reference_;
  double work_ = 0;
};

}  // namespace clrun
