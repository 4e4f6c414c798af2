#include "core/data/number.hpp"

#include <cmath>

#include "core/base/error.hpp"

namespace clrun {

double Number::as_real() const { return is_float(type) ? real_of(cell) : static_cast<double>(wide_of(cell, type)); }

double Number::as_sticky_real() const {
  constexpr Cell spare = 0x7FF;
  const Wide value = wide_of(cell, type);
  const bool fits = value > -(Wide{1} << 53) && value < Wide{1} << 53;
  return is_float(type) || fits || (cell & spare) == 0 ? as_real()
                                                       : static_cast<double>((value & ~Wide{spare}) | (spare + 1));
}

Number Number::fitted(Scalar to) const {
  const double value = as_real();
  if (is_float(to)) {
    const double rounded = round_to(to == Scalar::f64 ? value : as_sticky_real(), to);
    if (std::isinf(rounded) && !std::isinf(value)) refuse("{} is too large for {}", text(), info(to).name);
    return {to, cell_of(rounded)};
  }
  if (value != std::floor(value)) refuse("{} is not a whole number, as {} needs", text(), info(to).name);
  const Wide whole =
      is_float(type) ? static_cast<Wide>(std::fmax(-0x1p100, std::fmin(value, 0x1p100))) : wide_of(cell, type);
  if (whole < lowest(to) || whole > highest(to)) {
    refuse("{} does not fit in {}, which holds {} to {}", text(), info(to).name, lowest(to), highest(to));
  }
  return {to, static_cast<Cell>(whole)};
}

std::string Number::text() const {
  if (!is_float(type)) return fmt::format("{}", wide_of(cell, type));
  const double value = real_of(cell);
  if (std::isnan(value)) return "nan";
  return type == Scalar::f64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

std::string Number::literal() const {
  if (!is_float(type)) return text() + (type == Scalar::u32 ? "u" : "") + (type == Scalar::u64 ? "ul" : "");
  const std::string digits = real(real_of(cell)).text();
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace clrun
