// Answers a reduction over any range from a segment tree, which is built once:
//
//     sum(k in 0..i + 1, x[k])
//     span(tree over x, 0, i + 1)
//
// It holds for any combiner and any data, if the terms do not move with the range.

#include "expr/plan/rewrites.hpp"

namespace clrun {

Ref accumulate_once(PlanWriter& rewriter, Ref node, double times) {
  constexpr double cost_of_query = 32;
  const Reduction over = Reduction::of(node);
  // Coverage would count all of the table as checked, whatever the ranges take from it.
  if (node->op != Op::reduce || over.has_constant_ends() || records_coverage_under(over.body)) return nullptr;
  const Space terms = space_of_terms(over);
  const Space rows{{terms.variables.begin(), terms.variables.end() - 1}};
  if (2 * terms.volume() > rewriter.largest_table() ||
      4 * terms.volume() + cost_of_query * times > times * typical_length(over))
    return nullptr;

  Graph& graph = rewriter.graph;
  const TablePtr tree = rewriter.tree(rewriter.tabulate(terms, over.body), *node->builtin);
  const Interval range = over.variable->range;
  const Ref row_start = graph.multiply(rows.position(graph), graph.size(terms.shape().back()));
  const auto place = [&](Ref bound) {
    return graph.add(row_start, graph.subtract(graph.clamp(rewriter.plan(bound, times), {range.low, range.high + 1}),
                                               graph.integer(range.low)));
  };
  return graph.span(*node->builtin, tree, place(over.first), place(over.end));
}

}  // namespace clrun
