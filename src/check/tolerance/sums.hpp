#pragma once

#include <unordered_map>

#include "check/tolerance/kernel_model.hpp"

namespace clrun {

/// The rule for terms that a kernel may add in any order: those of a sum(...), or of a chain of + and -.
///
/// Their tolerance is 2 u f(n) times a size that no partial sum is likely to exceed. docs/how-tolerances-work.md has f
/// and the size. For sum(k in 0..K, a[i, k] * b[k, j]) the size is itself a matrix product, and is planned as one.
class Sums {
 public:
  Sums(Graph& graph, KernelModel& model)
      : graph_(graph), facts_(model.facts), rounds_to_zero_(model.precision.rules().rounds_to_zero) {}

  /// Whether a sum or an addition has more than two terms, so that their order matters.
  bool has_order(Ref node) { return node->is_sum() || terms(node).count->range.high > 2; }
  /// The absolute tolerance of such a node. It is 0 where the terms add up exactly in every order.
  Ref tolerance(Ref node, Scalar format);
  /// For a product or a quotient that scales an exact sum, the tolerance of a kernel that scales each term, which is
  /// not exact. It is 0 for a sum so long that this would hide a term, and null for any other node.
  Ref tolerance_for_scaling(Ref node, Scalar format);
  /// The part of tolerance() that holds for any data that is not exact, relative to the result.
  double least_tolerance(Ref node, Scalar format);
  /// The number of terms.
  Ref count(Ref node) { return terms(node).count; }

 private:
  struct Terms {
    Ref count;
    Ref magnitude;   ///< The sum of their absolute values.
    Ref resolution;  ///< The finest of theirs.
  };

  const Terms& terms(Ref node);
  Terms derive_terms(Ref node);
  Terms terms_of_sum(Ref sum);
  Ref magnitude(Ref term);
  Scatter scatter(Ref node, Scalar format);
  Ref size_of_walk(Ref sum);
  Ref relative_tolerance(Ref node, Scalar format, Scatter rule);

  Graph& graph_;
  Facts& facts_;
  bool rounds_to_zero_;
  std::unordered_map<Ref, Terms> terms_;
};

inline bool is_addition(Ref node) { return node->real && (node->is(Role::add) || node->is(Role::subtract)); }

/// The term of a sum, inside all the ranges that it is written with.
Ref term_of(Ref sum);
/// A reduction by `combiner` of another term over the ranges of `sum`.
Ref with_term(Graph& graph, Ref sum, Ref term, std::string_view combiner = "+");
/// The term of a sum at the lowest value of each of its variables.
Ref first_term(Graph& graph, Ref sum);

/// About how many terms the longest sum of reals in a claim has; 1 if it has none.
double most_terms(const Claim& claim);
/// The size of the terms in `node` that the host supplied: b[i] in a residual, the root of the squares in a sum.
Ref size_of_terms(Graph& graph, Ref node, int depth = 0);

}  // namespace clrun
