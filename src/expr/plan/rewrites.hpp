#pragma once

#include "expr/plan/planner.hpp"
#include "expr/plan/terms.hpp"

namespace clrun {

/// What one rewrite of one reduction makes its stages with.
class PlanWriter {
 public:
  PlanWriter(Planner& planner, const Choice& choice) : graph(planner.graph_), planner_(planner), choice_(choice) {}

  /// `node` planned for being evaluated `times` times.
  Ref plan(Ref node, double times) { return planner_.plan(node, times); }
  /// The same, but `node` itself stays what it is.
  Ref plan_operands(Ref node, double times) { return planner_.plan_operands(node, times); }

  /// The value of `node` at each position of `space`.
  TablePtr tabulate(const Space& space, Ref node) { return fill(space, plan(node, space.volume())); }
  /// The same, and from now on the node is looked up there wherever it is met.
  TablePtr tabulate_for_all(const Space& space, Ref node);
  /// Like tabulate(), for a node that is planned already.
  TablePtr fill(const Space& space, Ref planned);
  /// Makes the tables that follow depend on `truth` holding nowhere in `space`.
  void forbid(const Space& space, Ref truth);
  TablePtr table(size_t size, bool real, Stage::Work work, const std::vector<TablePtr>& inputs);
  /// The Order of the terms of `rows` by their keys. Reductions with the same keys share it.
  TablePtr order(const Space& rows, const Space& terms, const Refs& keys);
  /// The segment tree over `leaves`.
  TablePtr tree(const TablePtr& leaves, const Builtin& combiner);
  Ref look_up(const TablePtr& table, Ref index) { return graph.load(table, index, graph.integer(0)); }

  [[nodiscard]] double largest_table() const { return planner_.largest_table; }
  [[nodiscard]] double rounds() const { return planner_.rounds; }

  Graph& graph;

 private:
  Planner& planner_;
  Choice choice_;
  std::vector<TablePtr> conditions_;
};

/// The variables that the terms of a reduction depend on, with its own last.
Space space_of_terms(const Reduction& over);

// Each rewrite takes a reduction with no guard that would be evaluated `times` times. It returns what replaces it, or
// null if it does not apply or would not pay. It may combine the terms in another order, as a kernel may; beyond that
// it gives the same value, for NaN, infinities and signed zeros too. Each file says when its rewrite holds.

/// Any reduction that is the same for many elements.
Ref hoist(PlanWriter& rewriter, Ref node, double times);
/// nth(i, k in 0..N, x[k])
Ref sort_once(PlanWriter& rewriter, Ref node, double times);
/// sum(k in 0..i, x[k]), and any other range over terms that do not move with it.
Ref accumulate_once(PlanWriter& rewriter, Ref node, double times);
/// count(k in 0..N, x[k] == b), and any other choice of terms by their keys.
Ref group_by_key(PlanWriter& rewriter, Ref node, double times);
/// sum(k in 0..K, a[i, k] * b[k, j])
Ref multiply_matrices(PlanWriter& rewriter, Ref node, double times);

}  // namespace clrun
