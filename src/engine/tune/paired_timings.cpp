#include "engine/tune/paired_timings.hpp"

#include <algorithm>
#include <cmath>

namespace clrun {
namespace {

constexpr double least_gain = 1.02;
constexpr size_t pairs_to_win = 8;
/// No noise gives so much again and again.
constexpr double plain_gain = 2;
constexpr size_t pairs_for_a_plain_gain = 3;

}  // namespace

PairedTimings PairedTimings::hold(const Measure& measure) {
  PairedTimings paired;
  double smallest_gain = INFINITY;
  for (size_t pairs = 1; !paired.challenger_wins; ++pairs) {
    std::array<double, 2> medians{};
    // They take turns to go first, so that a drift favours neither.
    for (const Side side : pairs % 2 == 0 ? std::array{own, challenger} : std::array{challenger, own}) {
      const std::optional<Timing> timing = measure(side);
      if (!timing) {
        paired.failed = side;
        return paired;
      }
      medians[side] = timing->median;
      std::ranges::copy(timing->some_samples, std::back_inserter(paired.samples[side]));
    }
    if (!(medians[own] > least_gain * medians[challenger])) break;
    smallest_gain = std::min(smallest_gain, medians[own] / medians[challenger]);
    paired.challenger_wins = pairs >= (smallest_gain >= plain_gain ? pairs_for_a_plain_gain : pairs_to_win);
  }
  return paired;
}

bool is_tie(const Timing& best, const Timing& other) {
  return other.lower_quartile <= best.upper_quartile || other.median <= best.median * least_gain;
}

}  // namespace clrun
