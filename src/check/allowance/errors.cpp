#include "check/allowance/errors.hpp"

#include <numbers>

#include "base/hash.hpp"
#include "expr/ir/builtin_row.hpp"

namespace clrun::errors {
namespace {

using rows::row;

/// A key leaves out the last bits, which depend on how the reference was planned.
uint64_t key_of(double x) { return (std::bit_cast<uint64_t>(x) + 0x8000U) >> 16U; }

double shake_of(uint64_t key, Cell run) {
  const uint64_t bits = mix(key, static_cast<uint64_t>(run));
  const double centred = std::bit_cast<double>(bits >> 12U | 0x3FF0'0000'0000'0000U) - 1.5;
  // One run alone gives a fair estimate if it moves everything in full. The others must leave no gaps.
  return (run & (unrelated - 1)) == runs::first_noisy ? std::copysign(1.0, centred) : 2 * std::numbers::sqrt3 * centred;
}

/// Rounds away the lowest `bits` of the significand, to even.
double without_bits(double x, uint64_t bits) {
  const auto cell = std::bit_cast<uint64_t>(x);
  const uint64_t last = uint64_t{1} << bits;
  return x == x ? std::bit_cast<double>((cell + (last >> 1U) - 1 + (cell >> bits & 1U)) & ~(last - 1)) : x;
}

double confined_to(double x, Cell run, Scalar format) {
  // The kernel's own value may be just across a limit that this one is just inside.
  const double margin = 1 + (format == Scalar::f16 ? 8 : 64) * unit_roundoff(format);
  if (run == runs::overflowing) return std::isinf(round_to(x * margin, format)) ? x * INFINITY : round_to(x, format);
  if (run == runs::flushing && std::fabs(x) < smallest_normal(format) * margin) return std::copysign(0.0, x);
  return rounded_literal(x, format);
}

}  // namespace

Ref shake(Graph& graph, Ref key, Ref second_key, Ref run) {
  static const Builtin builtin =
      row("$shake", [](double a, double b, Cell number) { return shake_of(key_of(a) + 3 * key_of(b), number); }, 0,
          Role::other, {.errs_by_bits = true});
  return graph.apply(builtin, {key, second_key, run});
}

Ref keyed(Graph& graph, Ref run, Ref key) {
  return graph.add(run, graph.multiply(graph.apply("$bits", {key}, Scalar::f64), graph.integer(2 * unrelated)));
}

Ref jittered(Graph& graph, Ref x, Ref relative, Ref run) {
  static const Builtin builtin =
      row("$jitter",
          [](double value, double by, Cell number) { return value * (1 + by * shake_of(key_of(value), number)); }, 0,
          Role::other, {.errs_by_bits = true});
  return graph.apply(builtin, {x, relative, run});
}

Ref rounded(Graph& graph, Ref x, Ref run, Scalar format) {
  static const Builtin builtin = row("$rounded", [](double value, uint64_t bits) { return without_bits(value, bits); });
  // The reference itself rounds as a double kernel does. To show how much, runs round one to three bits more.
  const Ref bits = format == Scalar::f64 ? graph.add(graph.apply("%", {run, graph.integer(3)}), graph.integer(1))
                                         : graph.integer(info(Scalar::f64).precision - info(format).precision);
  return graph.apply(builtin, {x, bits});
}

Ref confined(Graph& graph, Ref x, Ref run, Scalar format) {
  static const Builtin builtin =
      row("$confined", [](double value, Cell number, Scalar type) { return confined_to(value, number, type); });
  return graph.apply(builtin, {x, run}, format);
}

Ref grain(Graph& graph, Ref x) {
  static const Builtin builtin = row("$grain", [](double value) { return grain_of(value); });
  return x->is_constant() ? graph.real(grain_of(real_of(x->value))) : graph.apply(builtin, {x});
}

double rounded_literal(double x, Scalar format) {
  const auto bits = static_cast<uint64_t>(info(Scalar::f64).precision - info(format).precision);
  return bits == 0 ? x : without_bits(x, bits);
}

}  // namespace clrun::errors
