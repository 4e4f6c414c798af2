#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/platform/compiler.hpp"

namespace clrun {

enum class Scalar : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, bf16, f16, f32, f64 };

struct ScalarInfo {
  Scalar scalar;
  std::string_view name;
  size_t size;
  char kind;          ///< 'i', 'u' or 'f', as NumPy spells them.
  int precision = 0;  ///< Bits in a float's significand.
  int max_exponent = 0;
};

/// The one table of element types, in the order of Scalar.
inline constexpr std::array<ScalarInfo, 12> scalars{{
    {Scalar::i8, "char", 1, 'i'},
    {Scalar::u8, "uchar", 1, 'u'},
    {Scalar::i16, "short", 2, 'i'},
    {Scalar::u16, "ushort", 2, 'u'},
    {Scalar::i32, "int", 4, 'i'},
    {Scalar::u32, "uint", 4, 'u'},
    {Scalar::i64, "long", 8, 'i'},
    {Scalar::u64, "ulong", 8, 'u'},
    {Scalar::bf16, "bfloat16", 2, 'f', 8, 127},
    {Scalar::f16, "half", 2, 'f', 11, 15},
    {Scalar::f32, "float", 4, 'f', 24, 127},
    {Scalar::f64, "double", 8, 'f', 53, 1023},
}};

constexpr const ScalarInfo& info(Scalar scalar) { return scalars[static_cast<size_t>(scalar)]; }
constexpr bool is_float(Scalar scalar) { return info(scalar).kind == 'f'; }
constexpr bool is_unsigned(Scalar scalar) { return info(scalar).kind == 'u'; }
constexpr int bits_of(Scalar scalar) { return static_cast<int>(info(scalar).size) * 8; }

/// OpenCL C has no bfloat16: a kernel takes its bits as a ushort, and computes with it as a float.
constexpr Scalar declared_as(Scalar held) { return held == Scalar::bf16 ? Scalar::u16 : held; }
constexpr Scalar read_as(Scalar held) { return held == Scalar::bf16 ? Scalar::f32 : held; }

/// Whether data of one type is what a kernel that declares another expects: they differ at most in being signed.
constexpr bool is_passed_as(Scalar held, Scalar declared) {
  return is_float(declared_as(held)) == is_float(declared) && info(held).size == info(declared).size;
}

std::optional<Scalar> scalar_named(std::string_view name);
/// One of OpenCL's own.
std::optional<Scalar> scalar_of(char kind, size_t size);

/// Half the gap between 1 and the next value of a float type.
double unit_roundoff(Scalar scalar);
double smallest_normal(Scalar scalar);

/// Any scalar while it is computed with: an integer extended to 64 bits, or the bits of a double.
using Cell = int64_t;
constexpr double real_of(Cell cell) { return std::bit_cast<double>(cell); }
constexpr Cell cell_of(double real) { return std::bit_cast<Cell>(real); }

/// Holds every value of every integer type.
using Wide = Int128;
constexpr Wide wide_of(Cell cell, Scalar scalar) {
  return scalar == Scalar::u64 ? Wide{static_cast<uint64_t>(cell)} : Wide{cell};
}
constexpr Wide lowest(Scalar scalar) { return is_unsigned(scalar) ? 0 : -(Wide{1} << (bits_of(scalar) - 1)); }
constexpr Wide highest(Scalar scalar) { return lowest(scalar) + (Wide{1} << bits_of(scalar)) - 1; }

/// The low bits of `cell` as a value of an integer type.
constexpr Cell wrap(Cell cell, Scalar scalar) {
  const int spare = 64 - bits_of(scalar);
  const uint64_t raised = static_cast<uint64_t>(cell) << spare;
  return is_unsigned(scalar) ? static_cast<Cell>(raised >> spare) : static_cast<Cell>(raised) >> spare;
}

uint16_t half_bits(double real);
double half_value(uint16_t bits);
uint16_t bfloat_bits(double real);
constexpr double bfloat_value(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16U); }
/// The nearest value of a float type.
double round_to(double real, Scalar scalar);
/// The first value of a float type on the way from `real` to `toward`, which is 0 or an infinity.
double round_toward(double real, double toward, Scalar scalar);
/// The value of the lowest bit that is set in a real that looks chosen, such as 3, 0.75 or 2^-40: sums and products of
/// such are often exact. It is 0 for one that looks rounded, such as 0.1, and infinite for 0 and what is not finite.
constexpr double resolution_of(double real) {
  constexpr Cell fraction_bits = (Cell{1} << 52) - 1;
  const Cell bits = cell_of(real) & INT64_MAX;
  const double size = real_of(bits);
  const double lowest_bit = (bits & fraction_bits) == 0 ? size : size - real_of(bits & (bits - 1));
  if (size == 0 || !(size < INFINITY)) return INFINITY;
  return lowest_bit >= 0x1p-8 || lowest_bit >= 0x1p-12 * size ? lowest_bit : 0;
}
/// The position of `real` among the values of a float type, after rounding: neighbours differ by 1.
int64_t ordinal(double real, Scalar scalar);
double from_ordinal(int64_t position, Scalar scalar);

}  // namespace clrun
