#include "check/bound.hpp"

#include <algorithm>

namespace clrun {

// The allowance is twice the error bound, and twice again for doubles, where the reference rounds as much as the
// kernel.
Bounds::Bounds(Graph& graph, Scalar precision, bool worst_case)
    : graph_(graph),
      precision_(precision),
      worst_case_(worst_case),
      unit_((precision == Scalar::f64 ? 4 : 2) * unit_roundoff(precision)),
      whole_limit_(1 / unit_roundoff(precision)) {}

Range Bounds::range(Ref node) {
  const Bound& known = bound(node);
  if (known.relative == 0) return known.range;
  const Ref relative = graph_.real(known.relative);
  if (!facts_.is_whole(node)) return widened(known.range, relative);
  const Ref exact = graph_.at_most(graph_.abs(node), graph_.real(whole_limit_));
  return widened(known.range, graph_.select(exact, graph_.real(0), relative));
}

Range Bounds::widened(Range range, Ref relative) {
  const Ref tiny = graph_.real(smallest_normal(precision_));
  return {graph_.apply("$down", {range.low, relative, tiny}), graph_.apply("$up", {range.high, relative, tiny})};
}

const Bounds::Bound& Bounds::bound(Ref node) {
  if (const auto known = bounds_.find(node); known != bounds_.end()) return known->second;
  Bound derived = derive(node);
  if (derived.least > 0 && facts_.is_whole(node)) derived.least = 0;
  return bounds_.emplace(node, derived).first->second;
}

Bounds::Bound Bounds::derive(Ref node) {
  switch (node->op) {
    case Op::constant: return of_constant(node);
    case Op::load: return of_load(node);
    case Op::apply: return of_application(node);
    case Op::reduce:
    case Op::nth: return node->is_sum() && node->real ? of_sum(node) : of_reduction(node);
    case Op::loop: return of_loop(node);
    case Op::check_index:
    case Op::check_divisor: {
      const Range checked = range(node->args[0]);
      return {checked.is_point()
                  ? Range{node, node}
                  : Range{graph_.clamp(checked.low, node->range), graph_.clamp(checked.high, node->range)}};
    }
    default: return {{node, node}};
  }
}

Bounds::Bound Bounds::of_constant(Ref node) {
  const double value = real_of(node->value);
  const double nearest = round_to(value, precision_);
  const double relative = node->real && std::isnormal(nearest) ? 2 * std::fabs(nearest / value - 1) : 0;
  return {{node, node}, relative, relative};
}

Bounds::Bound Bounds::of_load(Ref node) {
  const Contents& contents = *node->contents;
  double relative = 0;
  if (node->type == Scalar::f64 && contents.stored_as.value_or(Scalar::f64) > precision_) relative = unit_;
  // A device may be 1.5 ulp off in reading a normalised image.
  if (contents.step > 0) relative = 3 * unit_;
  Range values{node, node};
  const Range index = range(node->args[0]);
  for (const Ref end : {index.low, index.high}) {
    if (index.is_point()) break;
    const Interval inside{0, std::max<Cell>(static_cast<Cell>(contents.layout.count()), 1) - 1};
    const Ref neighbour = graph_.load(node->contents, graph_.clamp(end, inside), node->args[1]);
    values = hull(values, {neighbour, neighbour});
  }
  return {values, relative, relative};
}

Bounds::Bound Bounds::of_application(Ref node) {
  const Role role = node->builtin->role;
  if (role == Role::select) return of_select(node);
  if (role == Role::less || role == Role::less_equal || role == Role::equal || role == Role::not_equal)
    return {of_comparison(node)};
  if (node->real && (role == Role::add || role == Role::subtract)) return of_sum(node);
  if (node->real && (role == Role::multiply || role == Role::divide)) return of_product(node);
  if (role != Role::negate && role != Role::abs) return of_function(node);

  Bound result = bound(node->args[0]);
  const auto [low, high] = result.range;
  const auto negated = [&](Ref x) {
    return x->real ? graph_.apply("$negate", {x}) : graph_.subtract(graph_.integer(0), x);
  };
  if (result.range.is_point()) {
    result.range = {node, node};
  } else if (role == Role::negate) {
    result.range = {negated(high), negated(low)};
  } else {
    result.range = {graph_.max(graph_.max(low, negated(high)), graph_.constant(0, node->real)),
                    graph_.max(high, negated(low))};
  }
  return result;
}

Range Bounds::of_comparison(Ref node) {
  const Range a = range(node->args[0]);
  const Range b = range(node->args[1]);
  if (a.is_point() && b.is_point()) return {node, node};
  if (node->is(Role::less) || node->is(Role::less_equal))
    return {graph_.rebuild(node, {a.high, b.low}), graph_.rebuild(node, {a.low, b.high})};
  const Ref surely = graph_.both(graph_.at_most(a.high, b.low), graph_.at_most(b.high, a.low));
  const Ref possibly = graph_.both(graph_.at_most(a.low, b.high), graph_.at_most(b.low, a.high));
  return node->is(Role::equal) ? Range{surely, possibly} : Range{graph_.is_not(possibly), graph_.is_not(surely)};
}

Bounds::Bound Bounds::of_select(Ref node) {
  const Range condition = range(node->args[0]);
  const Range a = range(node->args[1]);
  const Range b = range(node->args[2]);
  const auto pick = [&](Ref Range::*end) {
    return graph_.select(condition.low, a.*end,
                         condition.is_point() ? b.*end : graph_.select(condition.high, hull(a, b).*end, b.*end));
  };
  return {{pick(&Range::low), pick(&Range::high)}, 0, std::min(bound(node->args[1]).least, bound(node->args[2]).least)};
}

Bounds::Bound Bounds::of_product(Ref node) {
  const Bound& a = bound(node->args[0]);
  const Bound& b = bound(node->args[1]);
  const double own = 2 * node->builtin->ulp * unit_;
  Range values = corners(node, {a.range, b.range});
  if (node->is(Role::multiply) && node->args[0] == node->args[1] && !values.is_point())
    values.low = graph_.max(values.low, graph_.real(0));
  if (node->is(Role::divide) && !b.range.is_point()) {
    const Ref may_be_zero =
        graph_.both(graph_.less(b.range.low, graph_.real(0)), graph_.less(graph_.real(0), b.range.high));
    values = {graph_.select(may_be_zero, graph_.real(-INFINITY), values.low),
              graph_.select(may_be_zero, graph_.real(INFINITY), values.high)};
  }
  return {values, a.relative + b.relative + own, a.least + b.least + own};
}

Bounds::Bound Bounds::of_function(Ref node) {
  const Builtin& function = *node->builtin;
  std::vector<Range> operands;
  for (const Ref arg : node->args) operands.push_back(range(arg));
  Range& x = operands[0];
  if (!x.is_point() && function.lowest > -INFINITY)
    x.low = graph_.min(graph_.max(x.low, graph_.real(function.lowest)), x.high);
  if (!x.is_point() && function.highest < INFINITY)
    x.high = graph_.max(graph_.min(x.high, graph_.real(function.highest)), x.low);

  const bool picks = function.role == Role::min || function.role == Role::max;
  const bool logical = (function.role == Role::bit_and || function.role == Role::bit_or) &&
                       std::ranges::all_of(node->args, &Node::is_truth);
  if (picks || logical) {
    const Range values{graph_.rebuild(node, {x.low, operands[1].low}),
                       graph_.rebuild(node, {x.high, operands[1].high})};
    return {values, 0, std::min(bound(node->args[0]).least, bound(node->args[1]).least)};
  }
  const auto limit = static_cast<Cell>(whole_limit_);
  const bool may_round = function.role == Role::to_real && !node->args[0]->range.within(-limit, limit);
  const double own = may_round ? unit_ : 2 * function.ulp * unit_;
  return {corners(node, operands), own, own};
}

/// The least and greatest value of an operation at its operands' own values and at the ends of their ranges. Over
/// ranges as narrow as rounding makes them that is its range, also where it jumps.
Range Bounds::corners(Ref node, const std::vector<Range>& operands) {
  Range values{node, node};
  if (std::ranges::all_of(operands, &Range::is_point)) return values;
  for (size_t corner = 0; corner < size_t{1} << operands.size(); ++corner) {
    Refs args;
    bool repeats = false;
    for (const Range& operand : operands) {
      const bool high = (corner >> args.size() & 1U) != 0;
      repeats |= high && operand.is_point();
      args.push_back(high ? operand.high : operand.low);
    }
    const Ref value = graph_.rebuild(node, args);
    if (!repeats) values = hull(values, {value, value});
  }
  return values;
}

}  // namespace clrun
