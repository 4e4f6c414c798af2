// The part of Bounds for operations that repeat: sums, other reductions and loops.
#include <algorithm>

#include "check/bound.hpp"

namespace clrun {
namespace {

/// Without noisy data rounding leans one way, and a sum's error grows with its length, up to this many terms.
constexpr double biased_terms = 4096;
/// A few terms get their worst case, in any order.
constexpr double few_terms = 32;

bool is_addition(Ref node) { return node->is(Role::add) || node->is(Role::subtract); }

}  // namespace

Ref Bounds::over_range_of(Ref reduction, Ref body) {
  const Reduction over = Reduction::of(reduction);
  const Reduction changed{over.variable, over.first, over.end, body, over.guard};
  return reduction->op == Op::nth ? graph_.nth(changed, reduction->args.back())
                                  : graph_.reduce(reduction->builtin->name, changed);
}

/// |node|, in a form that keeps a matrix product or a tally recognisable.
Ref Bounds::magnitude(Ref node) {
  if (node->is(Role::to_real) && node->args[0]->range.low >= 0) return node;
  if (!node->is(Role::multiply)) return graph_.abs(node);
  Ref product = nullptr;
  for (const Ref factor : operands_of(node, Role::multiply)) {
    const Ref size = factor->is(Role::multiply) ? graph_.abs(factor) : magnitude(factor);
    product = product == nullptr ? size : graph_.multiply(product, size);
  }
  return product;
}

/// Widens a range by `relative` times `magnitude`, unless `node` is a sum of whole numbers that is small enough to be
/// exact.
Range Bounds::with_slack(Range range, Ref relative, Ref magnitude, Ref node) {
  Ref slack = graph_.multiply(relative, magnitude);
  if (facts_.is_whole(node))
    slack = graph_.select(graph_.at_most(magnitude, graph_.real(whole_limit_)), graph_.real(0), slack);
  return {graph_.subtract(range.low, slack), graph_.add(range.high, slack)};
}

/// The range of some terms with their own errors, but without that of adding them.
Range Bounds::settled(const Terms& terms, Ref node) {
  return terms.total.relative == 0
             ? terms.total.range
             : with_slack(terms.total.range, graph_.real(terms.total.relative), terms.magnitude, node);
}

const Bounds::Terms& Bounds::terms(Ref node) {
  if (const auto known = terms_.find(node); known != terms_.end()) return known->second;
  const Terms derived = derive_terms(node);
  return terms_.emplace(node, derived).first->second;
}

Bounds::Terms Bounds::derive_terms(Ref node) {
  const bool chooses = node->is(Role::select) && range(node->args[0]).is_point();
  if (is_addition(node) || chooses) {
    const Refs parts(node->args.end() - 2, node->args.end());
    const Terms& a = terms(parts[0]);
    const Terms& b = terms(parts[1]);
    // A relative error that both share stays pending. Nothing has any, so it shares whatever the other has.
    const bool shared = a.total.relative == b.total.relative || b.count->is_integer(0);
    const Range x = shared ? a.total.range : settled(a, parts[0]);
    Range y = shared ? b.total.range : settled(b, parts[1]);
    if (node->is(Role::subtract)) std::swap(y.low, y.high);
    const auto join = [&](Ref p, Ref q) { return chooses ? graph_.select(node->args[0], p, q) : graph_.add(p, q); };
    const auto apply = [&](Ref p, Ref q) { return chooses ? join(p, q) : graph_.rebuild(node, {p, q}); };
    return {{{apply(x.low, y.low), apply(x.high, y.high)},
             shared ? a.total.relative : 0,
             std::min(a.total.least, b.total.least)},
            join(a.magnitude, b.magnitude),
            join(a.count, b.count)};
  }
  if (node->is_sum()) {
    const Terms& each = terms(Reduction::of(node).body);
    const Range total{over_range_of(node, each.total.range.low), over_range_of(node, each.total.range.high)};
    return {{total, each.total.relative, each.total.least},
            over_range_of(node, each.magnitude),
            over_range_of(node, each.count)};
  }
  if (node->is(Role::multiply) || node->is(Role::divide)) {
    for (size_t sum = 0; sum < (node->is(Role::multiply) ? 2 : 1); ++sum) {
      if (node->args[sum]->is_sum() && bound(node->args[1 - sum]).range.is_point()) return scaled_terms(node, sum);
    }
  }
  const bool nothing = node->is_constant() && node->value == 0;
  return {bound(node), magnitude(node), graph_.integer(nothing ? 0 : 1)};
}

/// c + alpha * sum(...) may be computed by adding each scaled term to c.
Bounds::Terms Bounds::scaled_terms(Ref node, size_t sum) {
  const Terms& inner = terms(node->args[sum]);
  const Ref scale = node->args[1 - sum];
  std::vector<Range> operands(2, Range{scale, scale});
  operands[sum] = inner.total.range;
  const double relative = inner.total.relative + bound(scale).relative + 2 * node->builtin->ulp * unit_;
  return {{corners(node, operands), relative, inner.total.least},
          graph_.rebuild(node, {inner.magnitude, graph_.abs(scale)}),
          inner.count};
}

Bounds::Bound Bounds::of_sum(Ref node) {
  const Terms& all = terms(node);
  if (is_addition(node) && all.count->range.high <= 2) return {settled(all, node), unit_, unit_ + all.total.least};

  const bool noisy = facts_.is_noisy(node);
  const Ref count = graph_.to_real(all.count);
  const Ref worst = graph_.multiply(count, graph_.real(0.5));
  const Ref floor =
      noisy ? graph_.min(worst, graph_.real(few_terms / 2)) : graph_.min(count, graph_.real(biased_terms));
  Ref factor = graph_.max(graph_.apply("sqrt", {count}), floor);
  if (worst_case_) factor = graph_.max(factor, worst);

  if (all.count->is_constant()) {
    const auto n = static_cast<double>(all.count->value);
    const double allowed = unit_ * std::max(std::sqrt(n), noisy ? 0 : std::min(n, biased_terms));
    if (allowed * n > 1 && (n > whole_limit_ || !facts_.is_whole(node))) blind_sum_ = std::max(blind_sum_, n);
  }
  const Ref relative = graph_.add(graph_.multiply(factor, graph_.real(unit_)), graph_.real(all.total.relative));
  const double fewest = static_cast<double>(std::max<Cell>(all.count->range.low, 1));
  return {with_slack(all.total.range, relative, all.magnitude, node), 0, unit_ * std::sqrt(fewest) + all.total.least};
}

Bounds::Bound Bounds::of_reduction(Ref node) {
  const Reduction over = Reduction::of(node);
  const Range each = range(over.body);
  if (!node->real || node->op == Op::nth || node->builtin->role != Role::multiply) {
    return {{over_range_of(node, each.low), over_range_of(node, each.high)}, 0, bound(over.body).least};
  }
  // The relative errors of a product's factors add up.
  const Ref width = graph_.max(graph_.subtract(each.high, over.body), graph_.subtract(over.body, each.low));
  const Ref relative =
      graph_.add(graph_.max(graph_.apply("/", {width, graph_.abs(over.body)}), graph_.real(0)), graph_.real(unit_));
  const Ref total = graph_.reduce("+", {over.variable, over.first, over.end, relative, over.guard});
  return {with_slack({node, node}, total, graph_.abs(node), node), 0, unit_};
}

/// Runs the loop on ranges, for as long as it may go on, and gathers the results of every turn at which it may end.
Bounds::Bound Bounds::of_loop(Ref node) {
  const bool exact = std::ranges::none_of(nodes_under({node}), &Node::real) &&
                     std::ranges::all_of(node->free, [&](Ref variable) { return range(variable).is_point(); });
  if (exact) return {{node, node}};

  const Loop plain = Loop::of(node);
  for (const Ref variable : plain.variables) {
    if (!bounds_.contains(variable))
      bounds_[variable] = {{graph_.variable("", {}, variable->real), graph_.variable("", {}, variable->real)}};
  }
  Loop loop = plain;
  const auto carry = [&](Ref variable, Ref start, Ref update) {
    loop.variables.push_back(variable);
    loop.starts.push_back(start);
    loop.updates.push_back(update);
  };
  for (size_t i = 0; i < plain.variables.size(); ++i) {
    for (const auto end : {&Range::low, &Range::high}) {
      Ref update = range(plain.updates[i]).*end;
      // A range that has grown to inf - inf is everything, not nothing.
      if (update->real)
        update =
            end == &Range::low ? graph_.max(update, graph_.real(-INFINITY)) : graph_.min(update, graph_.real(INFINITY));
      carry(range(plain.variables[i]).*end, range(plain.starts[i]).*end, update);
    }
  }

  // A test such as |step| > 1e-9 may never be surely false, so the loop gets at most twice the turns of the reference.
  const Range goes_on = range(plain.condition);
  const Ref running = graph_.variable("", {0, 1});
  const Ref spare_turns = graph_.variable("");
  const Ref still_running = graph_.both(running, plain.condition);
  carry(running, graph_.integer(1), still_running);
  // The reference stays where it ended. Going on, it would soon overflow, and turn the ranges around it into NaN.
  for (size_t i = 0; i < plain.variables.size(); ++i)
    loop.updates[i] = graph_.select(still_running, plain.updates[i], plain.variables[i]);
  carry(spare_turns, graph_.integer(8),
        graph_.add(spare_turns, graph_.select(still_running, graph_.integer(1), graph_.integer(-1))));
  loop.condition = graph_.both(goes_on.high, graph_.less(graph_.integer(0), spare_turns));

  const Range seen{graph_.variable("", {}, node->real), graph_.variable("", {}, node->real)};
  const Range merged = hull(seen, range(plain.result));
  carry(seen.low, graph_.constant(identity_of(*find_builtin("min", node->real)), node->real),
        graph_.select(goes_on.low, seen.low, merged.low));
  carry(seen.high, graph_.constant(identity_of(*find_builtin("max", node->real)), node->real),
        graph_.select(goes_on.low, seen.high, merged.high));
  const auto ending_with = [&](Ref result) {
    loop.result = result;
    return graph_.loop(loop, node->site);
  };
  return {{ending_with(merged.low), ending_with(merged.high)}};
}

}  // namespace clrun
