// Answers a reduction over any range from a tree of partial results, which is built once:
//
//     sum(k in 0..i + 1, x[k])
//     span(tree over x, 0, i + 1)
//
// It holds for any combiner and any data, if the terms do not move with the range.
#include <algorithm>

#include "expr/plan/planner.hpp"

namespace clrun {
namespace {

/// A binary tree over `leaves`, in which node n combines 2n and 2n + 1. Unlike differences of prefix sums it serves any
/// combiner, and neither cancels nor spreads an infinity.
Array tree_over(const Array& leaves, const Builtin& combiner) {
  const size_t count = leaves.layout.count();
  Array tree = make_table(2 * count, combiner.gives_real);
  Cell* nodes = cells_of(tree);
  // As written, a reduction starts from its identity: a lone -0 adds up to 0, and the least of one NaN is infinity.
  std::fill_n(nodes + count, count, identity_of(combiner));
  combiner.run({nodes + count, {nodes + count, cells_of(leaves)}, count, Scalar::i64});
  for (size_t node = count; node-- > 1;)
    nodes[node] = run_once(combiner, {nodes[2 * node], nodes[2 * node + 1]}, Scalar::i64);
  return tree;
}

}  // namespace

Ref accumulate_once(Planner& planner, Ref node, double times) {
  constexpr double cost_of_query = 32;
  const Reduction over = Reduction::of(node);
  // Coverage would count all of the table as checked, whatever the ranges take from it.
  const bool records = std::ranges::any_of(
      nodes_under({over.body}), [](Ref part) { return part->op == Op::load && (part->value & records_coverage) != 0; });
  if (node->op != Op::reduce || over.has_constant_ends() || records) return nullptr;
  const Space rows{without(over.body->free, over.variable)};
  Space terms = rows;
  terms.variables.push_back(over.variable);
  if (2 * terms.volume() > Planner::largest_table ||
      4 * terms.volume() + cost_of_query * times > times * typical_length(over))
    return nullptr;

  Graph& graph = planner.graph;
  const ContentsPtr tree = kept_contents("tree", tree_over(planner.tabulate(terms, over.body), *node->builtin));
  const Interval range = over.variable->range;
  const Ref row_start = graph.multiply(rows.position(graph), graph.size(terms.shape().back()));
  const auto place = [&](Ref bound) {
    return graph.add(row_start, graph.subtract(graph.clamp(planner.plan(bound, times), {range.low, range.high + 1}),
                                               graph.integer(range.low)));
  };
  return graph.span(*node->builtin, tree, place(over.first), place(over.end));
}

}  // namespace clrun
