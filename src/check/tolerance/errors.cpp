#include "check/tolerance/errors.hpp"

#include <numbers>

#include "core/base/hash.hpp"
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

/// Rounds the significand to a multiple of `last`, a power of two above 1, to even.
double to_multiple(double x, uint64_t last) {
  const auto cell = std::bit_cast<uint64_t>(x);
  const uint64_t is_odd = (cell & last) != 0 ? 1 : 0;
  return x == x ? std::bit_cast<double>((cell + (last >> 1U) - 1 + is_odd) & ~(last - 1)) : x;
}

double confined_to(double x, Cell run, Scalar format) {
  // The kernel's own value may be just across a limit that this one is just inside.
  const double margin = 1 + (format == Scalar::f16 ? 8 : 64) * unit_roundoff(format);
  if (run == runs::overflowing) return std::isinf(round_to(x * margin, format)) ? x * INFINITY : round_to(x, format);
  if (run == runs::flushing && std::fabs(x) < smallest_normal(format) * margin) return std::copysign(0.0, x);
  return rounded_literal(x, format);
}

// The same for a device.
constexpr std::string_view shake_in_opencl = R"(
ulong key_of(double x) { return (as_ulong(x) + 0x8000) >> 16; }
double shake_of(ulong key, long run) {
  const double centred = as_double(mixed(key, run) >> 12 | 0x3FF0000000000000UL) - 1.5;
  return (run & 1023) == 8 ? copysign(1.0, centred) : 0x1.bb67ae8584caap+1 * centred;
}
)";
constexpr std::string_view rounding_in_opencl = R"(
double to_multiple(double x, ulong last) {
  const ulong cell = as_ulong(x);
  return x == x && last > 1 ? as_double((cell + (last >> 1) - 1 + ((cell & last) != 0)) & ~(last - 1)) : x;
}
#define CONFINED(T, margin, smallest, bits) double confined_to_##T(double x, long run) { \
  if (run == 5) return isinf(to_##T(x * (margin))) ? x * INFINITY : to_##T(x); \
  return run == 6 && fabs(x) < smallest * (margin) ? copysign(0.0, x) : to_multiple(x, 1UL << bits); }
CONFINED(half, 1 + 0x1p-8, 0x1p-14, 42)
CONFINED(float, 1 + 0x1p-18, 0x1p-126, 29)
CONFINED(double, 1 + 0x1p-47, 0x1p-1022, 0)
)";
constexpr std::string_view resolution_in_opencl = R"(
double resolution_of(double x) {
  const long bits = as_long(x) & LONG_MAX;
  const double size = as_double(bits), lowest = (bits & 0xFFFFFFFFFFFFFL) == 0 ? size : size - as_double(bits & (bits - 1));
  return size == 0 || !(size < INFINITY) ? INFINITY : lowest >= 0x1p-8 || lowest >= 0x1p-12 * size ? lowest : 0.0;
}
)";
static_assert(unrelated == 1024 && runs::first_noisy == 8 && runs::overflowing == 5 && runs::flushing == 6);

}  // namespace

Ref shake(Graph& graph, Ref key, Ref second_key, Ref run) {
  static const Builtin builtin =
      row("$shake", [](double a, double b, Cell number) { return shake_of(key_of(a) + 3 * key_of(b), number); }, 0,
          Role::other, {.errs_by_bits = true})
          .as("shake_of(key_of($0) + 3 * key_of($1), $2)", shake_in_opencl);
  return graph.apply(builtin, {key, second_key, run});
}

Ref keyed(Graph& graph, Ref run, Ref key) {
  return graph.add(run, graph.multiply(graph.apply("$bits", {key}, Scalar::f64), graph.integer(2 * unrelated)));
}

Ref jittered(Graph& graph, Ref x, Ref relative, Ref run) {
  static const Builtin builtin =
      row("$jitter",
          [](double value, double by, Cell number) { return value * (1 + by * shake_of(key_of(value), number)); }, 0,
          Role::other, {.errs_by_bits = true})
          .as("$0 * (1 + $1 * shake_of(key_of($0), $2))", shake_in_opencl);
  return graph.apply(builtin, {x, relative, run});
}

Ref rounded(Graph& graph, Ref x, Ref run, Scalar format) {
  static const Builtin builtin = row("$rounded", [](double value, uint64_t last) {
                                   return to_multiple(value, last);
                                 }).as("to_multiple($0, $1)", rounding_in_opencl);
  // The reference itself rounds as a double kernel does. To show how much, runs round one to three bits more.
  const Ref bits = format == Scalar::f64 ? graph.add(graph.apply("%", {run, graph.integer(3)}), graph.integer(1))
                                         : graph.integer(info(Scalar::f64).precision - info(format).precision);
  return graph.apply(builtin, {x, graph.apply("<<", {graph.integer(1), bits})});
}

Ref cut(Graph& graph, Ref x, Scalar format) {
  static const Builtin builtin = row("$cut", [](double value, Cell last) {
                                   return std::isnan(value) ? value : real_of(cell_of(value) & -last);
                                 }).as("isnan($0) ? $0 : as_double(as_long($0) & -$1)");
  return graph.apply(builtin, {x, graph.integer(Cell{1} << (info(Scalar::f64).precision - info(format).precision))});
}

Ref confined(Graph& graph, Ref x, Ref run, Scalar format) {
  static const Builtin builtin = row("$confined", [](double value, Cell number, Scalar type) {
                                   return confined_to(value, number, type);
                                 }).as("confined_to_$T($0, $1)", rounding_in_opencl);
  return graph.apply(builtin, {x, run}, format);
}

Ref resolution(Graph& graph, Ref x) {
  static const Builtin builtin = row("$resolution", [](double value) {
                                   return resolution_of(value);
                                 }).as("resolution_of($0)", resolution_in_opencl);
  return x->is_constant() ? graph.real(resolution_of(real_of(x->value))) : graph.apply(builtin, {x});
}

double rounded_literal(double x, Scalar format) {
  const auto bits = static_cast<uint64_t>(info(Scalar::f64).precision - info(format).precision);
  return bits == 0 ? x : to_multiple(x, uint64_t{1} << bits);
}

}  // namespace clrun::errors
