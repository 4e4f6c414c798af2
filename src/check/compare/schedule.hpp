#pragma once

#include <algorithm>

#include "check/tolerance/reference.hpp"

namespace clrun {

/// The order of the runs: those that are likeliest to justify a right value come first.
class Schedule {
 public:
  Schedule(const Behaviour& behaviour, bool with_range_runs) : noisy_turn_(!behaviour.iterates) {
    if (behaviour.is_exact) noisy_.count = rounding_.count = 0;
    if (!with_range_runs) range_.count = 0;
  }

  /// At most `width` runs; none if all have been taken.
  RunSet next(int width) {
    RunSet& fixed = rounding_.count > 0 ? rounding_ : range_;
    const bool noisy = noisy_.count > 0 && (noisy_turn_ || fixed.count == 0);
    noisy_turn_ = !noisy;
    RunSet& from = noisy ? noisy_ : fixed;
    const RunSet taken{from.kind, from.first, std::min(width, from.count)};
    from.first += taken.count;
    from.count -= taken.count;
    return taken;
  }

  void go_further() { noisy_ = runs::further; }
  [[nodiscard]] int noisy_taken() const { return std::min(noisy_.first - runs::noisy.first, runs::noisy.count); }
  [[nodiscard]] bool has_taken_the_fixed() const { return rounding_.count + range_.count == 0; }
  [[nodiscard]] bool is_done() const { return has_taken_the_fixed() && noisy_.count == 0; }

 private:
  RunSet noisy_ = runs::noisy;
  RunSet rounding_ = runs::rounding;
  RunSet range_ = runs::range;
  bool noisy_turn_;
};

}  // namespace clrun
