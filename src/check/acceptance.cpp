#include "check/acceptance.hpp"

namespace clrun {
namespace {

/// OpenCL lets a write to a normalised image be this many steps off.
constexpr double image_steps = 0.6;

}  // namespace

Scalar precision_of(const Claim& claim) {
  Refs sides;
  for (const Lanes* side : {&claim.left, &claim.right}) {
    for (const Lane& lane : *side) sides.push_back(lane.node);
  }
  return precision_of(sides);
}

Acceptance::Acceptance(Graph& graph, const Claim& claim, size_t lane, const Tolerance& tolerance)
    : got(claim.left[lane].node),
      type(claim.left[lane].type),
      graph_(graph),
      claim_(claim),
      tolerance_(tolerance),
      reference_(claim.right.empty() ? Lane{graph.integer(1)} : claim.right[lane]) {
  // Storing a float in an integer truncates it, as in the kernel. A stated tolerance is about the float itself.
  if (reference_.node->real && !got->real && (!claim.target || tolerance.is_stated())) got = graph.to_real(got, type);
  if (got->real && !claim.target) type = precision_of(claim);
  if (claim.target) type = claim.target->contents->stored_as.value_or(type);
  want = as_target(reference_.node);
  stored_ = is_float(type) ? graph.stored(want, type) : want;
}

Ref Acceptance::as_target(Ref reference) {
  if (!claim_.target) return reference;
  if (claim_.target->contents->step > 0) {
    const bool is_signed = claim_.target->contents->signed_steps;
    return graph_.min(graph_.max(reference, graph_.real(is_signed ? -1 : 0)), graph_.real(1));
  }
  if (got->real) return reference;
  const Ref whole =
      reference->real ? graph_.apply(type == Scalar::u64 ? "$unsigned_truncate" : "$truncate", {reference}) : reference;
  return is_unsigned(type) ? graph_.stored(whole, type) : whole;
}

Ref Acceptance::error() {
  if (got->real) return graph_.apply("$distance", {got, stored_});
  return graph_.to_real(graph_.apply("abs_diff", {got, want}, type), Scalar::u64);
}

Ref Acceptance::stated_allowance() {
  const Ref size = graph_.abs(graph_.to_real(want, type));
  const Ref allowance = graph_.add(graph_.real(tolerance_.abs.value_or(0)),
                                   graph_.multiply(graph_.real(tolerance_.rel.value_or(0)), size));
  // The values that an integer can represent lie 1 apart.
  return is_float(type) ? allowance : graph_.max(allowance, graph_.real(tolerance_.ulp.value_or(0)));
}

Ref Acceptance::within_stated() {
  if (!got->real) return graph_.at_most(error(), stated_allowance());
  Ref within = graph_.integer(0);
  if (tolerance_.abs || tolerance_.rel || !is_float(type))
    within = graph_.apply("$close", {got, want, stated_allowance()});
  if (!tolerance_.ulp || !is_float(type)) return within;
  if (*tolerance_.ulp == 0) return graph_.either(within, graph_.equal(got, stored_));
  return graph_.either(within, graph_.at_most(graph_.apply("$ulps", {got, want}, type), graph_.real(*tolerance_.ulp)));
}

Ref Acceptance::surely_passes(Bounds& bounds) {
  Ref close = graph_.equal(got, stored_);
  if (tolerance_.is_stated()) {
    close = within_stated();
  } else if (got->real) {
    const double relative = bounds.always_allowed(reference_.node);
    const double step = claim_.target ? claim_.target->contents->step : 0;
    const Ref allowance =
        step > 0 ? graph_.real(image_steps * step) : graph_.multiply(graph_.abs(want), graph_.real(relative));
    if (step > 0 || relative > 0) close = graph_.apply("$close", {got, want, allowance});
    if (relative > 0 && relative < unit_roundoff(type)) close = graph_.either(close, graph_.equal(got, stored_));
  }
  // The same bits are not the same value when a ulong is too large for a signed type.
  if (!got->real && claim_.target && !is_unsigned(type) && reference_.type == Scalar::u64)
    close = graph_.both(close, graph_.at_most(graph_.integer(0), want));
  return close;
}

Range Acceptance::allowed(Bounds& bounds) {
  if (tolerance_.is_stated()) {
    const Ref centre = graph_.to_real(want, type);
    return {graph_.subtract(centre, stated_allowance()), graph_.add(centre, stated_allowance())};
  }
  return as_stored(bounds.range(reference_.node));
}

Range Acceptance::as_stored(Range computed) {
  const Range range{as_target(computed.low), as_target(computed.high)};
  if (!got->real) return range;

  const double step = claim_.target ? claim_.target->contents->step : 0;
  const Ref floor = graph_.real(step > 0 ? image_steps * step : smallest_normal(precision_of(claim_)));
  // A store to half may round in any direction.
  const Ref relative = graph_.real(type == Scalar::f16 ? unit_roundoff(type) : 0);
  const Ref subnormal_gap = graph_.real(type == Scalar::f16 ? 0x1p-25 : 0);
  const auto end = [&](std::string_view widen, std::string_view move, Ref value) {
    return graph_.stored(graph_.apply(move, {graph_.apply(widen, {value, relative, subnormal_gap}), floor}), type);
  };
  return {end("$down", "-", range.low), end("$up", "+", range.high)};
}

Ref Acceptance::passes(Bounds& bounds) {
  Ref passes = surely_passes(bounds);
  if (got->real) {
    const Ref both_nan = graph_.both(graph_.apply("isnan", {got}), graph_.apply("isnan", {want}));
    const Ref overflows = graph_.both(graph_.apply("isinf", {got}), graph_.equal(got, stored_));
    passes = graph_.either(passes, graph_.either(both_nan, overflows));
  }
  if (tolerance_.is_stated()) return passes;

  const Range got_range = claim_.target ? Range{got, got} : bounds.range(got);
  if (!got->real && got_range.is_point() && allowed(bounds).is_point()) return passes;
  for (const Range& outcome : bounds.outcomes(reference_.node))
    passes = graph_.either(passes, overlaps(got_range, as_stored(outcome)));
  return passes;
}

Ref Acceptance::overlaps(Range got_range, Range want_range) {
  const Ref from_low = graph_.at_most(want_range.low, got_range.high);
  const Ref to_high = graph_.at_most(got_range.low, want_range.high);
  Ref overlap = graph_.both(from_low, to_high);
  // A range that has wrapped into an unsigned type runs over its top and on from 0.
  if (claim_.target && is_unsigned(type))
    overlap = graph_.select(graph_.less(want_range.high, want_range.low), graph_.either(from_low, to_high), overlap);
  return overlap;
}

}  // namespace clrun
