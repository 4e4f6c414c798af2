// Sorts each row of terms once, where every element asks for one rank of it:
//
//     nth(i, k in 0..N, x[k])
//     sorted[i]
//
// It holds for any data, since it sorts by the same key as nth does: -0 before 0, and a NaN at the end of its sign.

#include "expr/plan/rewrites.hpp"

namespace clrun {

Ref sort_once(PlanWriter& rewriter, Ref node, double times) {
  const Reduction over = Reduction::of(node);
  if (node->op != Op::nth || !over.has_constant_ends()) return nullptr;
  const Space terms = space_of_terms(over);
  const Space rows{{terms.variables.begin(), terms.variables.end() - 1}};
  if (2 * rows.volume() > times || terms.volume() > rewriter.largest_table()) return nullptr;

  const size_t length = terms.shape().back();
  const TablePtr unsorted = rewriter.tabulate(terms, over.body);
  const TablePtr table = rewriter.table(terms.size(), node->real, stage::Sort{unsorted, length}, {unsorted});
  Graph& graph = rewriter.graph;
  return rewriter.look_up(
      table, graph.add(graph.multiply(rows.position(graph), graph.size(length)), rewriter.plan(node->rank(), times)));
}

}  // namespace clrun
