#include "engine/fuzz/fuzz_values.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/hash.hpp"

namespace clrun {
namespace {

bool is_prime(int64_t number) {
  // Beyond this bound on the search, "has no small factor" is awkward enough.
  constexpr int64_t largest_factor = 1 << 16;
  for (int64_t factor = 2; factor < largest_factor && factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return number >= 2;
}

std::vector<int64_t> near_powers_of_two(int64_t min, int64_t max) {
  std::vector<int64_t> values;
  for (int bit = 0; bit < 62; ++bit) {
    for (const int64_t step : {-1, 0, 1}) {
      if (const int64_t value = (int64_t{1} << bit) + step; value >= min && value <= max) values.push_back(value);
    }
  }
  return values;
}

}  // namespace

Number awkward_value(const FuzzRange& range, uint64_t draw, uint64_t random_bits) {
  if (draw < 2) return draw == 0 ? range.min : range.max;
  const double fraction = static_cast<double>(mix(random_bits, 0) >> 11U) * 0x1p-53;
  if (is_float(range.min.type)) return Number::real(std::lerp(range.min.as_real(), range.max.as_real(), fraction));

  const int64_t min = range.min.cell;
  const int64_t max = range.max.cell;
  const double span = range.max.as_real() - range.min.as_real() + 1;
  const std::vector<int64_t> powers = near_powers_of_two(min, max);
  // Small sizes are cheap and have as many corners as large ones, so most draws are even over the orders of magnitude.
  const double offset = random_bits % 8 == 0 ? fraction * span : std::pow(span + 1, fraction) - 1;
  auto value = static_cast<int64_t>(std::min<Wide>(min + static_cast<Wide>(offset), max));
  if (random_bits % 8 >= 5 && !powers.empty()) value = powers[mix(random_bits, 1) % powers.size()];
  while (random_bits % 8 >= 2 && random_bits % 8 < 5 && value >= 0 && value < max && !is_prime(value)) ++value;
  return {Scalar::i64, value};
}

std::vector<Number> smaller_values(const FuzzRange& range, const Number& failing) {
  constexpr int64_t tried_in_full = 16;
  if (failing == range.min) return {};
  if (is_float(failing.type)) return {range.min};
  const int64_t min = range.min.cell;
  const std::vector<int64_t> powers = near_powers_of_two(min, failing.cell - 1);
  std::set<int64_t> values(powers.begin(), powers.end());
  const Wide distance = Wide{failing.cell} - min;
  for (int64_t step = 0; step < tried_in_full && step < distance; ++step) values.insert(min + step);
  for (Wide gap = distance / 2; gap > 0; gap /= 2) values.insert(static_cast<int64_t>(failing.cell - gap));
  std::vector<Number> numbers;
  for (const int64_t value : values) numbers.push_back({Scalar::i64, value});
  return numbers;
}

}  // namespace clrun
