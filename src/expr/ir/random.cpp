#include "expr/ir/random.hpp"

#include <numbers>

#include "core/base/hash.hpp"

namespace clrun {

Ref random_bits(Graph& graph, uint64_t key, Ref counter) {
  return graph.apply("$hash", {graph.integer(static_cast<int64_t>(key)), counter});
}

Ref uniform_real(Graph& graph, Ref bits, Ref low, Ref high, Scalar type) {
  const Ref top = graph.stored(high, type);
  const Ref below_top = graph.apply("nextafter", {top, graph.real(-INFINITY)}, type);
  const Ref value = graph.stored(graph.apply("$uniform", {bits, low, high}), type);
  return graph.apply("$between", {value, graph.stored(low, type), below_top});
}

Ref uniform_real_at(Graph& graph, uint64_t key, Ref counter, Ref low, Ref high, Scalar type) {
  if (type != Scalar::f32) return uniform_real(graph, random_bits(graph, key, counter), low, high, type);
  // Along a row the state is a line, which costs nothing.
  const Ref state = graph.add(graph.integer(static_cast<Cell>(key)),
                              graph.multiply(counter, graph.integer(static_cast<Cell>(mix_step))));
  return graph.apply("$uniform_float", {state, low, high});
}

Ref uniform_integer(Graph& graph, Ref bits, Ref low, Ref high) {
  // A span of 0 is 2^64 wrapped: every value.
  const Ref span = graph.add(graph.subtract(high, low), graph.integer(1));
  return graph.select(graph.truth(span), graph.add(low, graph.apply("mul_hi", {bits, span}, Scalar::u64)), bits);
}

Ref normal_real(Graph& graph, Ref bits, double mean, double deviation) {
  // The Box-Muller transform.
  const Ref above_zero = graph.apply("$uniform", {bits, graph.real(1), graph.real(0)});
  const Ref angle =
      graph.apply("$uniform", {random_bits(graph, 1, bits), graph.real(0), graph.real(2 * std::numbers::pi)});
  const Ref radius = graph.apply("sqrt", {graph.multiply(graph.real(-2), graph.apply("log", {above_zero}))});
  return graph.add(graph.real(mean),
                   graph.multiply(graph.real(deviation), graph.multiply(radius, graph.apply("cos", {angle}))));
}

}  // namespace clrun
