#include "expr/ir/builtins.hpp"

#include <algorithm>
#include <numbers>
#include <unordered_map>
#include <vector>

#include "core/base/hash.hpp"
#include "core/data/number.hpp"
#include "core/platform/vector_math.hpp"
#include "expr/ir/builtin_row.hpp"

namespace clrun {
namespace {

using Bits = uint64_t;
using rows::row;
using std::numbers::pi;

// Unlike std::fmin and std::fmax, these vectorise, and give one answer for 0 and -0 in either order.
double lesser(double a, double b) { return a == b ? real_of(cell_of(a) | cell_of(b)) : b < a || std::isnan(a) ? b : a; }
double greater(double a, double b) {
  return a == b ? real_of(cell_of(a) & cell_of(b)) : b > a || std::isnan(a) ? b : a;
}

/// sin(pi x), exact at whole x however large.
double sin_pi(double x) {
  const double nearest = std::rint(x);
  if (x == nearest && std::isfinite(x)) return std::copysign(0.0, x);
  return std::sin(pi * (x - nearest)) * (std::fmod(nearest, 2) == 0 ? 1 : -1);
}

double cos_pi(double x) { return sin_pi(0.5 - std::fabs(std::remainder(x, 2))); }

/// pow as exp(y log x) defines it.
double positive_power(double x, double y) {
  const bool undefined = x < 0 || (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return undefined || std::isunordered(x, y) ? NAN : std::pow(std::fabs(x), y);
}

/// x - floor(x), which never rounds up to 1.
double fraction_of(double x, Scalar type) {
  if (x == 0 || std::isinf(x)) return std::copysign(0.0, x);
  return std::isnan(x) ? x : std::min(x - std::floor(x), 1 - unit_roundoff(std::max(type, Scalar::f32)));
}

double root_n(double x, double n) {
  if (n == 0 || (x < 0 && std::fmod(n, 2) == 0)) return NAN;
  return std::fmod(n, 2) == 0 ? std::pow(x, 1 / n) : std::copysign(std::pow(std::fabs(x), 1 / n), x);
}

double significand_of(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

double next_after(double x, double y, Scalar type) {
  if (std::isnan(x) || std::isnan(y)) return NAN;
  return x == y ? y : from_ordinal(ordinal(x, type) + (y > x ? 1 : -1), type);
}

Cell truncated(double x) {
  if (std::isnan(x)) return 0;
  return x >= 0x1p63 ? INT64_MAX : static_cast<Cell>(std::max(x, -0x1p63));
}

constexpr std::string_view sticky_in_opencl = R"(
double sticky_of_ulong(ulong x) { return (double)(x >> 53 == 0 || (x & 0x7FF) == 0 ? x : (x & ~0x7FFUL) | 0x800); }
double sticky_of_long(long x) { return copysign(sticky_of_ulong(abs(x)), (double)x); }
)";

Cell saturated(Wide value, Scalar type) { return static_cast<Cell>(std::clamp(value, lowest(type), highest(type))); }

Cell high_half(Cell a, Cell b, Scalar type) {
  return wrap(static_cast<Cell>(static_cast<Uint128>(wide_of(a, type)) * static_cast<Uint128>(wide_of(b, type)) >>
                                bits_of(type)),
              type);
}

Cell multiply_add_saturated(Cell a, Cell b, Cell c, Scalar type) {
  Wide result = 0;
  const bool fits = multiply_add(wide_of(a, type), wide_of(b, type), wide_of(c, type), result);
  return saturated(fits ? result : highest(type), type);
}

Bits own_bits(Bits x, Scalar type) { return x & ~Bits{0} >> (64 - bits_of(type)); }

Cell rotated(Bits x, Bits by, Scalar type) {
  const auto width = static_cast<Bits>(bits_of(type));
  x = own_bits(x, type);
  return wrap(static_cast<Cell>(x << (by % width) | x >> ((width - by % width) % width)), type);
}

/// What uniform_real() gives for a float, in one operation, from the generator's state before its last step.
double uniform_float(Bits state, double low, double high) {
  const double unit = std::bit_cast<double>(mix(state, 0) >> 12U | 0x3FF0000000000000U) - 1;
  const auto top = static_cast<float>(high);
  const auto bits = std::bit_cast<uint32_t>(top);
  const auto below_top = std::bit_cast<float>(top > 0 ? bits - 1 : (bits | 0x80000000U) + 1);
  return std::max(std::min(static_cast<float>(low * (1 - unit) + high * unit), below_top), static_cast<float>(low));
}

double ulps_between(double a, double b, Scalar type) {
  if (!std::isfinite(a) || !std::isfinite(round_to(b, type))) return a == round_to(b, type) ? 0 : INFINITY;
  return std::fabs(static_cast<double>(Wide{ordinal(a, type)} - ordinal(b, type)));
}

// clang-format off
std::vector<Builtin> make_table() {
  using enum Relaxed;
  using enum Role;
  return {
    // Operators. Integer division is safe for any operands: a separate check reports a divisor of zero.
    rows::arithmetic_row("+", [](double a, double b) { return a + b; }, 0.5, add),
    rows::arithmetic_row("-", [](double a, double b) { return a - b; }, 0.5, subtract),
    rows::arithmetic_row("*", [](double a, double b) { return a * b; }, 0.5, multiply),
    row("/",  [](double a, double b) { return a / b; }, 2.5, divide, {.is_algebraic = true, .can_round_correctly = true}),
    row("<",  [](double a, double b) { return a < b; }, 0, less),
    row("<=", [](double a, double b) { return a <= b; }, 0, less_equal),
    row("==", [](double a, double b) { return a == b; }, 0, equal),
    row("!=", [](double a, double b) { return a != b; }, 0, not_equal),
    row("+",  [](Bits a, Bits b) { return a + b; }, 0, add).as("(ulong)$0 + (ulong)$1"),
    row("-",  [](Bits a, Bits b) { return a - b; }, 0, subtract).as("(ulong)$0 - (ulong)$1"),
    row("*",  [](Bits a, Bits b) { return a * b; }, 0, multiply).as("(ulong)$0 * (ulong)$1"),
    row("/",  [](Cell a, Cell b) { return b == 0 || b == -1 ? static_cast<Cell>(static_cast<Bits>(a) * static_cast<Bits>(b)) : a / b; }, 0, divide).as("$1 == 0 || $1 == -1 ? (long)((ulong)$0 * (ulong)$1) : $0 / $1"),
    row("%",  [](Cell a, Cell b) { return b == 0 || b == -1 ? 0 : a % b; }, 0, remainder).as("$1 == 0 || $1 == -1 ? 0 : $0 % $1"),
    row("<",  [](Cell a, Cell b) { return a < b; }, 0, less),
    row("<=", [](Cell a, Cell b) { return a <= b; }, 0, less_equal),
    row("==", [](Cell a, Cell b) { return a == b; }, 0, equal),
    row("!=", [](Cell a, Cell b) { return a != b; }, 0, not_equal),
    row("&",  [](Bits a, Bits b) { return a & b; }, 0, bit_and),
    row("|",  [](Bits a, Bits b) { return a | b; }, 0, bit_or),
    row("^",  [](Bits a, Bits b) { return a ^ b; }),
    row("<<", [](Bits a, Bits b) { return a << (b & 63U); }, 0, other, {.shifts = true}).as("(ulong)$0 << $1"),
    row(">>", [](Cell a, Bits b) { return a >> (b & 63U); }, 0, shift_right, {.shifts = true}),
    row("$unsigned/",  [](Bits a, Bits b) { return b == 0 ? 0 : a / b; }).as("$1 == 0 ? 0 : (ulong)$0 / (ulong)$1"),
    row("$unsigned%",  [](Bits a, Bits b) { return b == 0 ? 0 : a % b; }).as("$1 == 0 ? 0 : (ulong)$0 % (ulong)$1"),
    row("$unsigned>>", [](Bits a, Bits b) { return a >> (b & 63U); }, 0, other, {.shifts = true}).as("(ulong)$0 >> $1"),
    row("$negate", [](double x) { return -x; }, 0, negate).as("-$0"),
    row("$select", [](Cell condition, Cell a, Cell b) { return condition != 0 ? a : b; }, 0, Role::select).as("$0 != 0 ? $1 : $2"),
    row("$min_or_nan", [](double a, double b) { return std::isunordered(a, b) ? a + b : lesser(a, b); }, 0, min).as("isunordered($0, $1) ? $0 + $1 : lesser($0, $1)"),
    row("$max_or_nan", [](double a, double b) { return std::isunordered(a, b) ? a + b : greater(a, b); }, 0, max).as("isunordered($0, $1) ? $0 + $1 : greater($0, $1)"),
    row("$sort_key", [](double x) { return std::isnan(x) ? INT64_MAX : sort_key(cell_of(x + 0.0)); }).as("isnan($0) ? LONG_MAX : as_long($0 + 0.0) ^ ($0 < 0 ? LONG_MAX : 0)"),
    row("$snap", [](double a, double b, double relative) { return std::fabs(a - b) < relative * std::fabs(b) ? b : a; }).as("fabs($0 - $1) < $2 * fabs($1) ? $1 : $0"),

    // Conversions.
    row("$wrap",              [](Cell x, Scalar type) { return clrun::wrap(x, type); }, 0, Role::wrap).as("($T)$0"),
    row("$real",              [](Cell x) { return static_cast<double>(x); }, 0, to_real).as("(double)$0"),
    row("$unsigned_real",     [](Bits x) { return static_cast<double>(x); }, 0, to_real, {.reads_unsigned = true}).as("(double)(ulong)$0"),
    row("$sticky_real",       [](Cell x) { return Number{Scalar::i64, x}.as_sticky_real(); }, 0, to_real).as("sticky_of_long($0)", sticky_in_opencl),
    row("$unsigned_sticky",   [](Cell x) { return Number{Scalar::u64, x}.as_sticky_real(); }, 0, to_real, {.reads_unsigned = true}).as("sticky_of_ulong((ulong)$0)", sticky_in_opencl),
    row("$truncate",          [](double x) { return truncated(x); }).as("truncated($0)"),
    row("$unsigned_truncate", [](double x) { return x >= 0x1p63 ? static_cast<Bits>(truncated(x - 0x1p63)) + (Bits{1} << 63U) : static_cast<Bits>(truncated(x)); }).as("$0 >= 0x1p63 ? convert_ulong_sat($0) : (ulong)truncated($0)"),
    row("$float",             [](double x) { return static_cast<double>(static_cast<float>(x)); }, 0, other, {.converts_to = Scalar::f32}).as("to_float($0)"),
    row("$double",            [](double x) { return x; }, 0, to_double, {.converts_to = Scalar::f64}).as("$0"),
    row("$approximate",       [](double x) { return x; }, 0, approximate).as("$0"),
    row("$half",              [](double x) { return round_to(x, Scalar::f16); }, 0, other, {.converts_to = Scalar::f16}).as("to_half($0)"),
    row("$bfloat16",          [](double x) { return round_to(x, Scalar::bf16); }, 0, other, {.converts_to = Scalar::bf16}).as("to_bfloat16($0)"),
    row("$round_toward",      [](double x, double toward, Scalar type) { return round_toward(x, toward, type); }, 0, other, {.gives_declared_type = true}).on_host_only(),
    row("$bits", [](double x, Scalar type) {
      return type == Scalar::f64 ? cell_of(x) : type == Scalar::f32 ? Cell{std::bit_cast<uint32_t>(static_cast<float>(x))} : Cell{half_bits(x)};
    }).as("bits_of_$T($0)"),
    row("$from_bits", [](Cell x, Scalar type) {
      return type == Scalar::f64 ? real_of(x) : type == Scalar::f32 ? double{std::bit_cast<float>(static_cast<uint32_t>(x))} : half_value(static_cast<uint16_t>(x));
    }, 0, other, {.gives_declared_type = true}).as("$T_of_bits($0)"),

    // Math functions, with the tolerances of OpenCL 1.2, section 7.4.
    row("abs",       [](double x) { return std::fabs(x); }, 0, Role::abs).as("fabs($0)"),
    row("acos",      [](double x) { return std::acos(x); }, 4, other, {.relaxed = arc}),
    row("acosh",     [](double x) { return std::acosh(x); }, 4, other, {.relaxed = from_exp_or_log}),
    row("acospi",    [](double x) { return std::acos(x) / pi; }, 5, other, {.relaxed = rough}),
    row("asin",      [](double x) { return std::asin(x); }, 4, other, {.relaxed = arc}),
    row("asinh",     [](double x) { return std::asinh(x); }, 4, other, {.relaxed = from_exp_or_log}),
    row("asinpi",    [](double x) { return std::asin(x) / pi; }, 5, other, {.relaxed = rough}),
    row("atan",      [](double x) { return std::atan(x); }, 5, other, {.relaxed = arc}),
    row("atan2",     [](double y, double x) { return std::atan2(y, x); }, 6, other, {.relaxed = rough, .period = 2 * pi}),
    row("atan2pi",   [](double y, double x) { return std::atan2(y, x) / pi; }, 6, other, {.relaxed = rough, .period = 2}),
    row("atanh",     [](double x) { return std::atanh(x); }, 5, other, {.relaxed = from_exp_or_log}),
    row("atanpi",    [](double x) { return std::atan(x) / pi; }, 5, other, {.relaxed = rough}),
    row("cbrt",      [](double x) { return std::cbrt(x); }, 2, other, {.relaxed = rough}),
    row("ceil",      [](double x) { return std::ceil(x); }, 0, whole),
    row("copysign",  [](double x, double y) { return std::copysign(x, y); }),
    row("cos",       [](double x) { return std::cos(x); }, 4, other, {.relaxed = sine}),
    row("cosh",      [](double x) { return std::cosh(x); }, 4, other, {.relaxed = rough}),
    row("cospi",     [](double x) { return cos_pi(x); }, 4, other, {.relaxed = sine}),
    row("erf",       [](double x) { return std::erf(x); }, 16),
    row("erfc",      [](double x) { return std::erfc(x); }, 16),
    row("exp",       [](double x) { return std::exp(x); }, 3, other, {.relaxed = exponential}),
    row("exp10",     [](double x) { return std::pow(10, x); }, 3, other, {.relaxed = rough}),
    row("exp2",      [](double x) { return std::exp2(x); }, 3, other, {.relaxed = exponential}),
    row("expm1",     [](double x) { return std::expm1(x); }, 3, other, {.relaxed = from_exp_or_log}),
    row("fdim",      [](double x, double y) { return std::fdim(x, y); }, 0.5),
    row("floor",     [](double x) { return std::floor(x); }, 0, whole),
    row("fma",       [](double a, double b, double c) { return std::fma(a, b, c); }, 0.5),
    row("fmod",      [](double x, double y) { return std::fmod(x, y); }, 0, other, {.period = Traits::second_operand}),
    row("fract",     [](double x, Scalar type) { return fraction_of(x, type); }, 0.5, other, {.period = 1}).as("$0 == 0 || isinf($0) ? copysign(0.0, $0) : isnan($0) ? $0 : fmin($0 - floor($0), BELOW_ONE_$T)"),
    row("frexp",     [](double x) { return significand_of(x); }).on_host_only(),
    row("hypot",     [](double x, double y) { return std::hypot(x, y); }, 4),
    row("ilogb",     [](double x) { return std::isnan(x) ? INT32_MAX : std::ilogb(x); }).on_host_only(),
    row("isfinite",  [](double x) { return std::isfinite(x); }, 0, other, {.gives_truth = true}),
    row("isinf",     [](double x) { return std::isinf(x); }, 0, other, {.gives_truth = true}),
    row("isnan",     [](double x) { return std::isnan(x); }, 0, other, {.gives_truth = true}),
    row("isnormal",  [](double x, Scalar type) { return std::isfinite(x) && std::fabs(x) >= smallest_normal(type); }, 0, other, {.gives_truth = true}).on_host_only(),
    row("ldexp",     [](double x, double n) { return std::ldexp(x, static_cast<int>(std::clamp<Cell>(truncated(n), -9999, 9999))); }, 0, other, {.only_scales = true}).as("ldexp($0, (int)clamp(truncated($1), -9999L, 9999L))"),
    row("lgamma",    [](double x) { return log_gamma(x); }, 16, other, {.cancels_at_roots = true}),
    row("log",       [](double x) { return std::log(x); }, 3, other, {.relaxed = logarithm}),
    row("log10",     [](double x) { return std::log10(x); }, 3, other, {.relaxed = logarithm}),
    row("log1p",     [](double x) { return std::log1p(x); }, 2, other, {.relaxed = from_exp_or_log}),
    row("log2",      [](double x) { return std::log2(x); }, 3, other, {.relaxed = logarithm}),
    row("logb",      [](double x) { return std::logb(x); }, 0, whole),
    row("max",       [](double a, double b) { return greater(a, b); }, 0, max).as("greater($0, $1)"),
    row("min",       [](double a, double b) { return lesser(a, b); }, 0, min).as("lesser($0, $1)"),
    row("modf",      [](double x) { return std::copysign(std::isinf(x) ? 0 : x - std::trunc(x), x); }, 0, other, {.period = 1}).as("copysign(isinf($0) ? 0.0 : $0 - trunc($0), $0)"),
    row("nextafter", [](double x, double y, Scalar type) { return next_after(x, y, type); }).on_host_only(),
    row("pow",       [](double x, double y) { return std::pow(x, y); }, 16, other, {.relaxed = rough}),
    row("powr",      [](double x, double y) { return positive_power(x, y); }, 16, other, {.relaxed = rough}),
    row("remainder", [](double x, double y) { return std::remainder(x, y); }, 0, other, {.period = Traits::second_operand}),
    row("rint",      [](double x) { return std::rint(x); }, 0, whole),
    row("rootn",     [](double x, double n) { return root_n(x, n); }, 16, other, {.relaxed = rough}).on_host_only(),
    row("round",     [](double x) { return std::round(x); }, 0, whole),
    row("rsqrt",     [](double x) { return 1 / std::sqrt(x); }, 2, other, {.is_algebraic = true}),
    row("sign",      [](double x) { return x > 0 ? 1.0 : x < 0 ? -1.0 : x == 0 ? x : 0.0; }, 0, whole),
    row("signbit",   [](double x) { return std::signbit(x); }, 0, other, {.gives_truth = true}),
    row("sin",       [](double x) { return std::sin(x); }, 4, other, {.relaxed = sine}),
    row("sinh",      [](double x) { return std::sinh(x); }, 4, other, {.relaxed = from_exp_or_log}),
    row("sinpi",     [](double x) { return sin_pi(x); }, 4, other, {.relaxed = sine}),
    row("sqrt",      [](double x) { return std::sqrt(x); }, 3, other, {.is_algebraic = true, .can_round_correctly = true}),
    row("tan",       [](double x) { return std::tan(x); }, 5, other, {.relaxed = tangent}),
    row("tanh",      [](double x) { return std::tanh(x); }, 5, other, {.relaxed = from_exp_or_log}),
    row("tanpi",     [](double x) { return sin_pi(x) / cos_pi(x); }, 6, other, {.relaxed = tangent}),
    row("tgamma",    [](double x) { return std::tgamma(x); }, 16),
    row("trunc",     [](double x) { return std::trunc(x); }, 0, whole),

    // Integer functions.
    row("abs",      [](Cell x, Scalar type) { return x < 0 && type != Scalar::u64 ? 0 - static_cast<Bits>(x) : static_cast<Bits>(x); }, 0, Role::abs).as("abs((WIDE_$T)$0)"),
    row("abs_diff", [](Cell a, Cell b, Scalar type) { return std::max(wide_of(a, type), wide_of(b, type)) - std::min(wide_of(a, type), wide_of(b, type)); }, 0, other, {.gives_unsigned = true}).as("abs_diff((WIDE_$T)$0, (WIDE_$T)$1)"),
    row("add_sat",  [](Cell a, Cell b, Scalar type) { return saturated(wide_of(a, type) + wide_of(b, type), type); }).as("add_sat(($T)$0, ($T)$1)"),
    row("clz",      [](Bits x, Scalar type) { return std::countl_zero(own_bits(x, type)) - (64 - bits_of(type)); }).as("clz(($T)$0)"),
    row("ctz",      [](Bits x, Scalar type) { return std::min(std::countr_zero(x), bits_of(type)); }).on_host_only(),
    row("hadd",     [](Cell a, Cell b, Scalar type) { return (wide_of(a, type) + wide_of(b, type)) >> 1; }).as("hadd(($T)$0, ($T)$1)"),
    row("mad_hi",   [](Cell a, Cell b, Cell c, Scalar type) { return clrun::wrap(static_cast<Cell>(Wide{high_half(a, b, type)} + c), type); }).on_host_only(),
    row("mad_sat",  [](Cell a, Cell b, Cell c, Scalar type) { return multiply_add_saturated(a, b, c, type); }).on_host_only(),
    row("max",      [](Cell a, Cell b) { return std::max(a, b); }, 0, max),
    row("min",      [](Cell a, Cell b) { return std::min(a, b); }, 0, min),
    row("mul_hi",   [](Cell a, Cell b, Scalar type) { return high_half(a, b, type); }).as("mul_hi(($T)$0, ($T)$1)"),
    row("popcount", [](Bits x, Scalar type) { return std::popcount(own_bits(x, type)); }).as("popcount(($T)$0)"),
    row("rhadd",    [](Cell a, Cell b, Scalar type) { return (wide_of(a, type) + wide_of(b, type) + 1) >> 1; }).as("rhadd(($T)$0, ($T)$1)"),
    row("rotate",   [](Bits x, Bits by, Scalar type) { return rotated(x, by, type); }, 0, other, {.typed_by_first = true}).as("rotate(($T)$0, ($T)$1)"),
    row("sub_sat",  [](Cell a, Cell b, Scalar type) { return saturated(wide_of(a, type) - wide_of(b, type), type); }).as("sub_sat(($T)$0, ($T)$1)"),

    // Random data. $uniform is in [low, high), after which the caller rounds it to a type.
    row("$hash",    [](Bits key, Bits counter) { return mix(key, counter); }).as("mixed($0, $1)"),
    row("$uniform_float", [](Bits state, double low, double high) { return uniform_float(state, low, high); }, 0, other, {.draws_at_random = true}).on_host_only(),
    row("$between", [](double x, double low, double high) { return std::max(std::min(x, high), low); }).on_host_only(),
    row("$uniform", [](Bits bits, double low, double high) {
      const double unit = std::bit_cast<double>(bits >> 12U | 0x3FF0000000000000U) - 1;
      return low * (1 - unit) + high * unit;
    }, 0, other, {.draws_at_random = true}).on_host_only(),

    // Comparisons of results. Two values that are not both finite are close only when equal, and no distance apart.
    row("$close",    [](double a, double b, double allowed) { return (Cell{a == b} | (Cell{std::fabs(a - b) <= allowed} & Cell{std::fabs(a - b) < INFINITY})); }, 0, other, {.gives_truth = true}).as("$0 == $1 || (fabs($0 - $1) <= $2 && fabs($0 - $1) < INFINITY)"),
    row("$distance", [](double a, double b) { return std::fabs(a - b) < INFINITY ? std::fabs(a - b) : 0.0; }, 0, distance).as("fabs($0 - $1) < INFINITY ? fabs($0 - $1) : 0.0"),
    row("$ulps",     [](double a, double b, Scalar type) { return ulps_between(a, b, type); }).on_host_only(),
  };
}
// clang-format on

}  // namespace

std::span<const Builtin> builtins() {
  static const std::vector<Builtin> table = make_table();
  return table;
}

const Builtin* find_builtin(std::string_view name, bool takes_real) {
  static const auto by_name = [] {
    std::array<std::unordered_map<std::string_view, const Builtin*>, 2> maps;
    for (const Builtin& builtin : builtins()) maps[builtin.takes_real ? 1 : 0][builtin.name] = &builtin;
    return maps;
  }();
  const auto& map = by_name[takes_real ? 1 : 0];
  const auto found = map.find(name);
  return found == map.end() ? nullptr : found->second;
}

Cell run_once(const Builtin& builtin, const std::array<Cell, 3>& in, Scalar type) {
  Cell out = 0;
  builtin.run({&out, {in.data(), &in[1], &in[2]}, 1, type});
  return out;
}

Cell identity_of(const Builtin& combiner) {
  const bool real = combiner.gives_real;
  switch (combiner.role) {
    case Role::multiply: return real ? cell_of(1) : 1;
    case Role::min: return real ? cell_of(INFINITY) : INT64_MAX;
    case Role::max: return real ? cell_of(-INFINITY) : INT64_MIN;
    default: return 0;
  }
}

}  // namespace clrun
