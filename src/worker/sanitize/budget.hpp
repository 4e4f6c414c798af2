#pragma once

#include "worker/sanitize/copy_launch.hpp"

// How much of a case is sanitized. It is counted in accesses and never in seconds, so that a verdict repeats.
namespace clrun {

namespace budget {
/// A launch of so much work is checked whole. It is twice the 2^24 accesses that are promised, since its size is
/// judged from two of its groups, and turns of loops count too.
constexpr uint64_t whole = 1 << 25;
/// The work of a sample.
constexpr uint64_t sample = 1 << 21;
/// A step that repeats is checked each time until a case has taken so much.
constexpr uint64_t for_repeats = 1 << 24;
/// What a launch costs at least.
constexpr uint64_t for_a_launch = 1 << 16;
}  // namespace budget

struct Examination {
  std::vector<CopyFault> faults;
  uint64_t work = 0;
  double share = 0;           ///< Of the work-groups.
  bool is_cut_short = false;  ///< Some items were stopped, as in a long loop.

  [[nodiscard]] bool is_whole() const { return share == 1 && !is_cut_short; }
};

/// Checks a launch whole if that takes at most `most_work`, and otherwise a sample of it.
Examination examine(CopyLaunch& launch, uint64_t most_work, bool may_wait);

/// Checks all of it, however long that takes.
Examination examine_all(CopyLaunch& launch);

}  // namespace clrun
