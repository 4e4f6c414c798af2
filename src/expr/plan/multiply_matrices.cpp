// Turns a sum of products into a matrix product, where its factors part into two matrices:
//
//     sum(k in 0..K, alpha * a[i, k] * b[k, j])
//     A = alpha * a, B = b;  then (A x B)[i, j]
//
// With two factors it holds for any data. More are multiplied in another order, which holds if no partial product
// leaves the range of a double, so that is tested on the data.

#include <algorithm>

#include "expr/plan/rewrites.hpp"

namespace clrun {
namespace {

/// Whether a factor is so large or small that products of `count` like it could overflow or underflow.
Ref is_extreme(Graph& graph, Ref factor, size_t count) {
  const double largest = std::exp2(1000 / static_cast<double>(count));
  const Ref size = graph.abs(factor);
  const auto between = [&](double low, double high) {
    return graph.both(graph.less(graph.real(low), size), graph.less(size, graph.real(high)));
  };
  return graph.either(between(0, 1 / largest), between(largest, INFINITY));
}

Space joined(std::initializer_list<Refs> parts) {
  Space space;
  for (const Refs& part : parts) space.variables.insert(space.variables.end(), part.begin(), part.end());
  return space;
}

}  // namespace

Ref multiply_matrices(Rewriter& rewriter, Ref node, double times) {
  constexpr double least_work = 1 << 24;
  constexpr double least_extent = 8;
  constexpr double faster_by = 32;
  const Reduction over = Reduction::of(node);
  if (!node->is_sum() || !node->real || node->free.empty() || !over.has_constant_ends()) return nullptr;

  // The factors that depend on the innermost variable make one matrix, and the others the other.
  Graph& graph = rewriter.graph;
  Ref a = graph.real(1);
  Ref b = graph.real(1);
  const Refs factors = operands_of(over.body, Role::multiply);
  for (const Ref factor : factors) {
    Ref& side = factor->depends_on(node->free.back()) ? b : a;
    side = side == graph.real(1) ? factor : graph.multiply(side, factor);
  }
  Refs batches;
  Refs rows;
  Refs columns;
  for (const Ref variable : node->free) {
    Refs& in_a = b->depends_on(variable) ? batches : rows;
    (a->depends_on(variable) ? in_a : columns).push_back(variable);
  }
  const Space left = joined({batches, rows, {over.variable}});
  const Space right = joined({batches, {over.variable}, columns});
  const Space product = joined({batches, rows, columns});
  if (std::min(Space{rows}.volume(), Space{columns}.volume()) < least_extent || product.volume() > faster_by * times ||
      product.volume() * over.variable->range.size() < least_work ||
      std::max({left.volume(), right.volume(), product.volume()}) > largest_table) {
    return nullptr;
  }
  for (const Ref factor : factors.size() > 2 ? factors : Refs())
    rewriter.forbid({factor->free}, is_extreme(graph, factor, factors.size()));

  const stage::MatrixProduct work{rewriter.tabulate(left, a), rewriter.tabulate(right, b),
                                  Space{batches}.size(),      Space{rows}.size(),
                                  Space{columns}.size(),      Space{{over.variable}}.size()};
  return rewriter.look_up(rewriter.table(product.size(), true, work, {work.left, work.right}), product.position(graph));
}

}  // namespace clrun
