#pragma once

#include <optional>

#include "check/tolerance/sides.hpp"

namespace clrun {

/// The tolerance that a check states for one lane. With none of it, one is derived.
struct StatedTolerance {
  std::optional<double> ulp, abs, rel;

  [[nodiscard]] bool is_stated() const { return ulp || abs || rel; }
  /// A truth: whether two finite values, or equal ones, meet it.
  Ref is_met(Graph& graph, const Sides& sides) const;
  /// About how far from the reference that lets a value be, as a real.
  Ref width(Graph& graph, const Sides& sides) const;
};

/// A truth: whether a value is so near that it passes with no run. `least` is the reference's least tolerance.
Ref is_plainly_right(Graph& graph, const Sides& sides, double least);

/// The distance from the reference as the buffer's type would hold it, as a real. It is 0 if either is not finite.
Ref error_of(Graph& graph, const Sides& sides);

}  // namespace clrun
