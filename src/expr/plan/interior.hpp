#pragma once

#include "expr/plan/stage.hpp"

namespace clrun {

/// Parts a store into its interior and its two edges, if wrapped or guarded indices are plain in the interior:
///
///     u[y, (x + 1) % N]                x in 1..N - 1:   u[y, x + 1]
///                                      x = 0, N - 1:    as written, with y as the last variable
///
/// Rows in the interior are then read as consecutive memory, and the edges still come in long blocks.
std::vector<Store> interior_and_edges(Graph& graph, const Store& store);

}  // namespace clrun
