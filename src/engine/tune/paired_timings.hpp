#pragma once

#include <array>
#include <functional>
#include <optional>

#include "core/protocol/case_outcome.hpp"

namespace clrun {

/// The fastest of many noisy measurements is partly luck. So a variant has gained only if, in fresh pairs of timings
/// against the job's own params, it wins every one. Equal kernels do that less than once in 256 times.
struct PairedTimings {
  enum Side : size_t { own, challenger };
  /// Nothing if that side has failed its check.
  using Measure = std::function<std::optional<Timing>(Side)>;

  static PairedTimings hold(const Measure& measure);

  bool challenger_wins = false;
  std::optional<Side> failed;
  std::array<std::vector<double>, 2> samples;  ///< Of each side.
};

/// Whether two timings cannot be told apart, where `best` has the lower median.
bool is_tie(const Timing& best, const Timing& other);

}  // namespace clrun
