// Computes a reduction once for each value of the variables that it really depends on:
//
//     x[r, c] / sum(k in 0..N, x[r, k])
//     totals[r] = sum(k in 0..N, x[r, k]);  then x[r, c] / totals[r]
//
// A few long ones are cut into parts, so that every core has some. It always holds.
#include "core/base/parallel.hpp"
#include "expr/plan/rewrites.hpp"

namespace clrun {
namespace {

constexpr size_t terms_of_a_part = size_t{1} << 15;

Ref in_parts(PlanWriter& rewriter, Ref node) {
  Graph& graph = rewriter.graph;
  const Space space{node->free};
  const Reduction over = Reduction::of(node);
  const double length = typical_length(over);
  const size_t count = (static_cast<size_t>(length) + terms_of_a_part - 1) / terms_of_a_part;
  Space partial = space;
  const Ref which = partial.variables.emplace_back(graph.counter("", count));

  Reduction part = over;
  part.first = graph.add(over.first, graph.multiply(which, graph.size(terms_of_a_part)));
  part.end = graph.min(graph.add(part.first, graph.size(terms_of_a_part)), over.end);
  part.body = rewriter.plan(over.body, space.volume() * length);
  const Ref parts = rewriter.look_up(rewriter.fill(partial, graph.rebuild(node, part)), partial.position(graph));
  const Ref whole = graph.rebuild(node, Reduction{which, graph.integer(0), graph.size(count), parts, over.guard});
  return rewriter.look_up(rewriter.fill(space, whole), space.position(graph));
}

}  // namespace

Ref hoist(PlanWriter& rewriter, Ref node, double times) {
  const Space space{node->free};
  const Reduction over = Reduction::of(node);
  const double length = typical_length(over);
  const bool too_few_to_share = space.volume() < static_cast<double>(4 * thread_count()) &&
                                length > 2 * terms_of_a_part &&
                                space.volume() * length / terms_of_a_part < rewriter.largest_table();
  if (too_few_to_share && node->op == Op::reduce && over.has_constant_ends()) return in_parts(rewriter, node);
  if (2 * space.volume() > times || space.volume() > rewriter.largest_table()) return nullptr;
  return rewriter.look_up(rewriter.fill(space, rewriter.plan_operands(node, space.volume())),
                          space.position(rewriter.graph));
}

}  // namespace clrun
