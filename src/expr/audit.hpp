#pragma once

#include "expr/plan/rounds.hpp"

namespace clrun {

/// How many positions of a space an audit takes at least.
double audit_size(const Space& space);

/// Evaluates a store again on the host, as it is written, at the edges of its space and at a seeded sample. Throws a
/// Disagreement unless that gives what `table` holds.
void audit(Graph& graph, const Store& store, const Array& table, uint64_t seed);

/// Whether two evaluations of one real agree but for its last bits, among values whose size is about `typical`.
bool agree(double a, double b, double typical);

}  // namespace clrun
