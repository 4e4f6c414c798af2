#include "core/data/scalar.hpp"

#include <algorithm>
#include <cmath>

namespace clrun {

std::optional<Scalar> scalar_named(std::string_view name) {
  const auto* found = std::ranges::find(scalars, name, &ScalarInfo::name);
  return found == scalars.end() ? std::nullopt : std::optional(found->scalar);
}

std::optional<Scalar> scalar_of(char kind, size_t size) {
  const auto* found = std::ranges::find_if(scalars, [&](const ScalarInfo& row) {
    return row.kind == kind && row.size == size && row.scalar != Scalar::bf16;
  });
  return found == scalars.end() ? std::nullopt : std::optional(found->scalar);
}

double unit_roundoff(Scalar scalar) { return std::ldexp(1.0, -info(scalar).precision); }

double smallest_normal(Scalar scalar) { return std::ldexp(1.0, 1 - info(scalar).max_exponent); }

uint16_t half_bits(double real) {
  const auto bits = std::bit_cast<uint64_t>(real);
  const uint64_t sign = bits >> 48U & 0x8000U;
  const double size = std::fabs(real);
  if (std::isnan(real)) {
    const uint64_t payload = bits >> 42U & 0x3FFU;
    return static_cast<uint16_t>(sign | 0x7C00U | (payload == 0 ? 0x200U : payload));
  }
  if (size >= 65520) return static_cast<uint16_t>(sign | 0x7C00U);
  // Counted in steps of its binade, the rounded significand carries into the exponent by itself.
  const uint64_t exponent = std::max<uint64_t>(bits >> 52U & 0x7FFU, 1023 - 14);
  const double steps = std::rint(size * std::bit_cast<double>((2 * 1023 + 10 - exponent) << 52U));
  return static_cast<uint16_t>(sign | (((exponent - (1023 - 14)) << 10U) + static_cast<uint64_t>(steps)));
}

double half_value(uint16_t bits) {
  const uint64_t sign = uint64_t{bits & 0x8000U} << 48U;
  const uint64_t exponent = bits >> 10U & 0x1FU;
  const uint64_t fraction = bits & 0x3FFU;
  if (exponent == 0) return std::copysign(static_cast<double>(fraction) * 0x1p-24, std::bit_cast<double>(sign));
  return std::bit_cast<double>(sign | (exponent == 0x1F ? 0x7FF : exponent + 1023 - 15) << 52U | fraction << 42U);
}

uint16_t bfloat_bits(double real) {
  if (std::isfinite(real) && real != 0) {
    // Rounding to float first would round twice.
    const int last_place = std::max(std::ilogb(real), -126) - 7;
    real = std::ldexp(std::rint(std::ldexp(real, -last_place)), last_place);
  }
  return static_cast<uint16_t>(std::bit_cast<uint32_t>(static_cast<float>(real)) >> 16U);
}

double round_to(double real, Scalar scalar) {
  if (scalar == Scalar::bf16) return bfloat_value(bfloat_bits(real));
  if (scalar == Scalar::f16) return half_value(half_bits(real));
  return scalar == Scalar::f32 ? static_cast<float>(real) : real;
}

double round_toward(double real, double toward, Scalar scalar) {
  const double nearest = round_to(real, scalar);
  if (toward > real ? !(nearest < real) : !(nearest > real)) return nearest;
  return std::copysign(from_ordinal(ordinal(nearest, scalar) + (toward > real ? 1 : -1), scalar), real);
}

int64_t ordinal(double real, Scalar scalar) {
  const double size = std::fabs(real);
  int64_t position = cell_of(size);
  if (scalar == Scalar::bf16) position = bfloat_bits(size);
  if (scalar == Scalar::f16) position = half_bits(size);
  if (scalar == Scalar::f32) position = std::bit_cast<int32_t>(static_cast<float>(size));
  return real < 0 ? -position : position;
}

double from_ordinal(int64_t position, Scalar scalar) {
  const int64_t bits = std::min(std::abs(position), ordinal(INFINITY, scalar));
  double size = real_of(bits);
  if (scalar == Scalar::bf16) size = bfloat_value(static_cast<uint16_t>(bits));
  if (scalar == Scalar::f16) size = half_value(static_cast<uint16_t>(bits));
  if (scalar == Scalar::f32) size = std::bit_cast<float>(static_cast<int32_t>(bits));
  return position < 0 ? -size : size;
}

}  // namespace clrun
