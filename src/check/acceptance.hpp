#pragma once

#include <optional>

#include "check/bound.hpp"
#include "expr/claim.hpp"

namespace clrun {

/// The tolerance that a check states. With none of it, one is derived.
struct Tolerance {
  std::optional<double> ulp, abs, rel;
  [[nodiscard]] bool is_stated() const { return ulp || abs || rel; }
};

/// Says, as expressions, which values pass in one lane of a claim.
class Acceptance {
 public:
  Acceptance(Graph& graph, const Claim& claim, size_t lane, const Tolerance& tolerance);

  /// A cheap test that never passes what passes() would fail.
  Ref surely_passes(Bounds& bounds);
  Ref passes(Bounds& bounds);
  /// The values that pass, for a reference that is finite.
  Range allowed(Bounds& bounds);
  /// The distance from the reference as the buffer's type would hold it, as a real.
  Ref error();

  Ref got;
  Ref want;
  /// The type of `got`, or the precision that it is computed in.
  Scalar type;

 private:
  Ref as_target(Ref reference);
  Range as_stored(Range computed);
  Ref overlaps(Range got_range, Range want_range);
  Ref within_stated();
  Ref stated_allowance();

  Graph& graph_;
  const Claim& claim_;
  Tolerance tolerance_;
  Lane reference_;  ///< The right side as it was computed, before any conversion to the target.
  Ref stored_;
};

/// The precision that a claim's bounds assume.
Scalar precision_of(const Claim& claim);

}  // namespace clrun
