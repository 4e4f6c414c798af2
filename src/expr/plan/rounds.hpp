#pragma once

#include "expr/plan/planner.hpp"

namespace clrun {

/// A table to be made by a store, as it is written. With a `state` it takes steps, and otherwise it is in order.
struct Tabulation {
  Store store;
  Layout layout;
  TablePtr state = nullptr;  ///< What the store's nodes load as the result so far.
  ContentsPtr start = nullptr;
  size_t steps = 0;

  /// Each element has the values of `nodes` at one position of `space`.
  static Tabulation of(Graph& graph, const Space& space, const Refs& nodes);
};

/// A table for Rounds to carry.
TablePtr carried_table(const Layout& layout);

/// The table of a tabulation, with a Rounds stage. Unless it takes steps, each round makes a `tile` of its space.
///
///     o[r, e] = sum(c in 0..N, exp(s(r, c)) * v[c, e])           a tile of 256 x E
///     each round:  W[r', c] = exp(s(256 * round + r', c));  o[256 * round + r', e] = (W x V)[r', e]
TablePtr plan_rounds(Planner planner, const Tabulation& tabulation, const Shape& tile);

}  // namespace clrun
