#include "check/tolerance/sides.hpp"

namespace clrun {

Sides sides_of(Graph& graph, const Claim& claim, size_t lane, bool stated, Scalar precision) {
  const Lane& left = claim.left[lane];
  const Lane right = claim.right.empty() ? Lane{graph.integer(1)} : claim.right[lane];
  Sides sides{left.node, right.node, left.type, claim.target ? right.type : left.type};
  if (right.node->real && !left.node->real && (!claim.target || stated))
    sides.got = graph.to_real(left.node, left.type);
  if (!claim.target) {
    if (sides.is_real()) sides.type = stated ? precision : Scalar::f64;
    return sides;
  }

  const Contents& target = *claim.target->contents;
  sides.step = target.step;
  if (target.step > 0)
    sides.want = graph.min(graph.max(sides.want, graph.real(target.signed_steps ? -1 : 0)), graph.real(1));
  if (left.node->real) sides.type = target.stored_as.value_or(claim.target->type.leaves()[lane].scalar);
  if (!sides.is_real()) {
    sides.want = graph.truncated(sides.want, left.type);
    if (is_unsigned(left.type)) sides.want = graph.stored(sides.want, left.type);
    if (is_unsigned(left.type) || right.node->real) sides.want_type = left.type;
  }
  // A write to an image of narrow integers saturates.
  if (!left.node->real && target.stored_as) {
    const auto limit = [&](Wide value) {
      return sides.is_real() ? graph.real(static_cast<double>(value)) : graph.integer(static_cast<Cell>(value));
    };
    sides.want = graph.min(graph.max(sides.want, limit(lowest(*target.stored_as))), limit(highest(*target.stored_as)));
  }
  return sides;
}

}  // namespace clrun
