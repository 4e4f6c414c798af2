#pragma once

#include "expr/ir/space.hpp"

namespace clrun {

/// What a reduction combines. Those inside it that have the same combiner and a fixed length are taken as part of it:
/// sum(c in 0..64, r in 0..3, x[c, r]) has 192 terms.
struct Terms {
  static Terms of(Graph& graph, Ref reduction);

  Space space;  ///< If the ends of the first variable vary, it has every value that they allow.
  Ref body;

  /// Whether a node depends on a variable of `space`.
  [[nodiscard]] bool is_of_a_term(Ref node) const;
  /// The other variables of some nodes, in their usual order.
  [[nodiscard]] Space others(const Refs& nodes) const;
};

/// Turns k in a..a + n into k in 0..n, which moves the dependence on a into the body. A fault in a moves with it, so
/// the body must read k if there may be one. Any other reduction stays as it is.
Ref counted_from_zero(Graph& graph, Ref reduction);

/// Whether evaluating a node marks values as checked.
bool records_coverage_under(Ref node);

Space joined(std::initializer_list<Space> spaces);

}  // namespace clrun
