#pragma once

#include "expr/lower/claim.hpp"

namespace clrun {

/// What is compared in one lane of a claim. Both nodes are reals, or both are integers.
struct Sides {
  Ref got;
  /// The reference as the target would take it: truncated, wrapped or saturated, but not yet rounded.
  Ref want;
  /// The type that `got` is stored in. A real that the check computes is not stored, and so is a double.
  Scalar type;
  /// The type of an integer `want`. A ulong may be too large for a signed target, though it has the same bits.
  Scalar want_type;
  /// The gap between the values of a normalised image.
  double step = 0;

  [[nodiscard]] bool is_real() const { return got->real; }
};

/// With `stated`, a tolerance is about the reference itself, and not about the integer that it would be cut to; and a
/// computed left side counts its ulp in `precision`.
Sides sides_of(Graph& graph, const Claim& claim, size_t lane, bool stated, Scalar precision);

}  // namespace clrun
