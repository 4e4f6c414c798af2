#include "check/compare/stated_tolerance.hpp"

#include "check/tolerance/thresholds.hpp"

namespace clrun {
namespace {

Ref stored_want(Graph& graph, const Sides& sides) {
  return is_float(sides.type) ? graph.stored(sides.want, sides.type) : sides.want;
}

Ref size_of_want(Graph& graph, const Sides& sides) { return graph.abs(graph.to_real(sides.want, sides.type)); }

Ref abs_and_rel(Graph& graph, const Sides& sides, const StatedTolerance& tolerance) {
  const Ref amount = graph.add(graph.real(tolerance.abs.value_or(0)),
                               graph.multiply(graph.real(tolerance.rel.value_or(0)), size_of_want(graph, sides)));
  // The values that an integer can represent lie 1 apart.
  return is_float(sides.type) ? amount : graph.max(amount, graph.real(tolerance.ulp.value_or(0)));
}

/// The same bits are not the same value when a ulong is too large for a signed type.
Ref and_fits(Graph& graph, const Sides& sides, Ref close) {
  const bool may_not_fit = !sides.is_real() && !is_unsigned(sides.type) && sides.want_type == Scalar::u64;
  return may_not_fit ? graph.both(close, graph.at_most(graph.integer(0), sides.want)) : close;
}

}  // namespace

Ref StatedTolerance::is_met(Graph& graph, const Sides& sides) const {
  if (!sides.is_real())
    return and_fits(graph, sides, graph.at_most(error_of(graph, sides), abs_and_rel(graph, sides, *this)));
  Ref within = graph.integer(0);
  if (abs || rel || !is_float(sides.type))
    within = graph.apply("$close", {sides.got, sides.want, abs_and_rel(graph, sides, *this)});
  if (!ulp || !is_float(sides.type)) return within;
  if (*ulp == 0) return graph.either(within, graph.equal(sides.got, stored_want(graph, sides)));
  const Ref apart = graph.apply("$ulps", {sides.got, sides.want}, sides.type);
  return graph.either(within, graph.at_most(apart, graph.real(*ulp)));
}

Ref StatedTolerance::width(Graph& graph, const Sides& sides) const {
  const Ref amount = abs_and_rel(graph, sides, *this);
  if (!ulp || !is_float(sides.type)) return amount;
  const Ref size = graph.max(size_of_want(graph, sides), graph.real(smallest_normal(sides.type)));
  return graph.max(amount, graph.multiply(graph.real(*ulp * 2 * unit_roundoff(sides.type)), size));
}

Ref is_plainly_right(Graph& graph, const Sides& sides, double least) {
  const Ref equal = graph.equal(sides.got, stored_want(graph, sides));
  if (!sides.is_real()) return and_fits(graph, sides, equal);
  if (sides.step > 0)
    return graph.apply("$close", {sides.got, sides.want, graph.real(thresholds::image_steps * sides.step)});
  if (least == 0) return equal;
  const Ref close =
      graph.apply("$close", {sides.got, sides.want, graph.multiply(graph.abs(sides.want), graph.real(least))});
  return least < unit_roundoff(sides.type) ? graph.either(close, equal) : close;
}

Ref error_of(Graph& graph, const Sides& sides) {
  if (sides.is_real()) return graph.apply("$distance", {sides.got, stored_want(graph, sides)});
  return graph.to_real(graph.apply("abs_diff", {sides.got, sides.want}, sides.type), Scalar::u64);
}

}  // namespace clrun
