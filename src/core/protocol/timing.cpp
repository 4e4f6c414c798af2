#include "core/protocol/timing.hpp"

#include <algorithm>
#include <cmath>

namespace clrun {

Timing timing_of(std::vector<double> seconds) {
  constexpr size_t most_quantiles = 33;
  constexpr size_t most_samples = 64;
  std::vector<double> some(std::min(seconds.size(), most_samples));
  for (size_t i = 0; i < some.size(); ++i) some[i] = seconds[i * seconds.size() / some.size()];
  std::ranges::sort(seconds);
  const auto quantile = [&](double fraction) {
    const double place = fraction * static_cast<double>(seconds.size() - 1);
    const auto below = static_cast<size_t>(place);
    return std::lerp(seconds[below], seconds[std::min(below + 1, seconds.size() - 1)],
                     place - static_cast<double>(below));
  };
  Timing timing{seconds.size(), quantile(0.5), quantile(0.25), quantile(0.75), seconds.front(), 0, {}, some};
  if (timing.median > 0) timing.noise = (timing.upper_quartile - timing.lower_quartile) / timing.median;
  const size_t count = std::min(seconds.size(), most_quantiles);
  for (size_t i = 0; i < count; ++i)
    timing.quantiles.push_back(quantile(count == 1 ? 0 : static_cast<double>(i) / static_cast<double>(count - 1)));
  return timing;
}

// For a normal distribution the quartiles lie 1.35 deviations apart, and a median is 1.25 times as uncertain as a mean.
double uncertainty_of(const Timing& timing) {
  return 1.25 / 1.35 * timing.noise / std::sqrt(static_cast<double>(timing.samples));
}

}  // namespace clrun
