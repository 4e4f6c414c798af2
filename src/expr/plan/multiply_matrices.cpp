// Turns a sum of products into a matrix product, where its factors part into two matrices. A convolution is one, with
// a matrix that repeats each pixel:
//
//     sum(c in 0..C, r in 0..3, x[c, i + r] * w[o, c, r])
//     W[o, (c, r)] = w[o, c, r], X[(c, r), i] = x[c, i + r];  then (W x X)[o, i]
//
// If the product is written as one side times the other, it holds for any data. Two things are tested on the data.
// Factors that are multiplied in another order must not be able to leave the range of a double. And where a ?: or the
// end of the range leaves terms out, one side gets zeros for them, so the other must be finite.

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

/// A term as `kept` ? left * right : 0.
struct Product {
  Ref kept, left, right;
  Refs regrouped;  ///< Its factors, if that is not how it was written.
};

/// The factors that depend on `column` make the right side.
Product product_of(Graph& graph, Ref term, Ref column) {
  Product product{graph.integer(1), graph.real(1), graph.real(1), {}};
  while (term->is(Role::select) && term->if_false() == graph.real(0)) {
    product.kept = graph.both(product.kept, term->condition());
    term = term->if_true();
  }
  const Refs factors = operands_of(term, Role::multiply);
  for (const Ref factor : factors) {
    Ref& side = factor->depends_on(column) ? product.right : product.left;
    side = side == graph.real(1) ? factor : graph.multiply(side, factor);
  }
  const bool is_as_written =
      term == graph.multiply(product.left, product.right) || term == graph.multiply(product.right, product.left);
  if (factors.size() > 2 && !is_as_written) product.regrouped = factors;
  return product;
}

/// The tolerance of a sum wants its factors again, and a softmax divides by their total.
TablePtr matrix_of(PlanWriter& rewriter, const Space& space, Ref side) {
  const bool is_costly = std::ranges::any_of(nodes_under({side}), [](Ref node) {
    return node->is_reduction() || node->is(Role::select) || (node->op == Op::apply && node->builtin->ulp > 0.5);
  });
  return is_costly ? rewriter.tabulate_for_all(space, side) : rewriter.tabulate(space, side);
}

}  // namespace

Ref multiply_matrices(PlanWriter& rewriter, Ref node, double times) {
  constexpr double least_work = 1 << 24;  // Loading BLAS takes as long.
  constexpr double least_extent = 8;
  constexpr double faster_by = 32;
  const Reduction over = Reduction::of(node);
  if (!node->is_sum() || !node->real || node->free.empty() || (!over.first->is_constant() && !over.end->is_constant()))
    return nullptr;
  if (!over.has_constant_ends() && (over.first->may_fault || over.end->may_fault || records_coverage_under(over.body)))
    return nullptr;
  Graph& graph = rewriter.graph;
  const Terms terms = Terms::of(graph, node);
  const Ref column = node->free.back();
  auto [kept, a, b, regrouped] = product_of(graph, terms.body, column);
  kept = graph.both(kept, graph.both(graph.at_most(over.first, over.variable), graph.less(over.variable, over.end)));
  const bool zeros_on_the_right = kept->depends_on(column);
  Ref& with_zeros = zeros_on_the_right ? b : a;
  with_zeros = graph.select(kept, with_zeros, graph.real(0));

  Space batches;
  Space rows;
  Space columns;
  for (const Ref variable : node->free) {
    Space& in_a = b->depends_on(variable) ? batches : rows;
    (a->depends_on(variable) ? in_a : columns).variables.push_back(variable);
  }
  const Space left = joined({batches, rows, terms.space});
  const Space right = joined({batches, terms.space, columns});
  const Space product = joined({batches, rows, columns});
  if (std::min(rows.volume(), columns.volume()) < least_extent || product.volume() > faster_by * times ||
      over.variable->range.size() > 2 * typical_length(over) ||
      product.volume() * terms.space.volume() * rewriter.rounds() < least_work ||
      std::max({left.volume(), right.volume(), product.volume()}) > rewriter.largest_table()) {
    return nullptr;
  }

  const stage::MatrixProduct work{matrix_of(rewriter, left, a),
                                  matrix_of(rewriter, right, b),
                                  batches.size(),
                                  rows.size(),
                                  columns.size(),
                                  terms.space.size()};
  for (const Ref factor : regrouped) rewriter.forbid({factor->free}, is_extreme(graph, factor, regrouped.size()));
  const Ref whole = zeros_on_the_right ? a : b;
  if (!kept->is_integer(1)) rewriter.forbid({whole->free}, graph.is_not(graph.apply("isfinite", {whole})));
  return rewriter.look_up(rewriter.table(product.size(), true, work, {work.left, work.right}), product.position(graph));
}

}  // namespace clrun
