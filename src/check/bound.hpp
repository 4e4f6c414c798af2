#pragma once

#include <unordered_map>

#include "check/facts.hpp"

namespace clrun {

/// The values from `low` to `high`.
struct Range {
  Ref low;
  Ref high;
  [[nodiscard]] bool is_point() const { return low == high; }
};

/// Derives, for any node, expressions for the least and the greatest value that a correct kernel may get for it.
/// They are ordinary nodes, so they are planned and run like the reference itself. docs/tolerances.md has the rules.
class Bounds {
 public:
  /// With `worst_case`, every rounding in a sum is taken to err the same way.
  Bounds(Graph& graph, Scalar precision, bool worst_case = false);

  Range range(Ref node);
  /// A value that jumps where its argument crosses a boundary has a few outcomes, and range() also holds all between
  /// them.
  /// This gives a range for each way that such decisions can go; or just range(), if there are none or too many.
  std::vector<Range> outcomes(Ref node);
  /// A relative error that range(node) allows whatever the data is. A value that close needs no range.
  double always_allowed(Ref node) { return 0.99 * bound(node).least; }
  /// The most terms of any sum so far whose allowance is larger than its typical term, or 0.
  [[nodiscard]] double blind_sum() const { return blind_sum_; }

 private:
  /// A range that is yet to be widened by a relative error. Products keep that apart, and so stay plain products.
  struct Bound {
    Range range;
    double relative = 0;
    double least = 0;
  };

  /// Values that are added in an unknown order, before the rounding of the additions.
  struct Terms {
    Bound total;
    Ref magnitude;  ///< The sum of their absolute values.
    Ref count;
  };

  // bound.cpp
  const Bound& bound(Ref node);
  Bound derive(Ref node);
  Bound of_constant(Ref node);
  Bound of_load(Ref node);
  Bound of_application(Ref node);
  Bound of_product(Ref node);
  Bound of_select(Ref node);
  Bound of_function(Ref node);
  Range of_comparison(Ref node);
  Range corners(Ref node, const std::vector<Range>& operands);
  Range widened(Range range, Ref relative);
  Range hull(Range a, Range b) { return {graph_.min(a.low, b.low), graph_.max(a.high, b.high)}; }

  // bound_sums.cpp
  Bound of_sum(Ref node);
  Bound of_reduction(Ref node);
  Bound of_loop(Ref node);
  const Terms& terms(Ref node);
  Terms derive_terms(Ref node);
  Terms scaled_terms(Ref node, size_t sum);
  Range settled(const Terms& terms, Ref node);
  Range with_slack(Range range, Ref relative, Ref magnitude, Ref node);
  Ref magnitude(Ref node);
  Ref over_range_of(Ref reduction, Ref body);

  Graph& graph_;
  Facts facts_;
  Scalar precision_;
  bool worst_case_;
  double unit_;         ///< What one correctly rounded operation is allowed, relative to its result.
  double whole_limit_;  ///< Whole numbers up to this are exact.
  double blind_sum_ = 0;
  std::unordered_map<Ref, Bound> bounds_;
  std::unordered_map<Ref, Terms> terms_;
};

}  // namespace clrun
