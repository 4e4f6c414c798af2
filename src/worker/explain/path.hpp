#pragma once

#include <set>

#include "worker/explain/followed_item.hpp"

namespace clrun {

/// A load in a path of what an earlier launch may have stored.
struct EarlierResult {
  Spot spot;
  size_t line = 0, note = 0;  ///< Where it is in the path.
};

struct ShownPath {
  std::vector<PathLine> lines;
  std::vector<EarlierResult> earlier_results;
};

/// An item's path in a screen or two. Loops and calls are folded as far as it takes, but for those that have one of
/// the `marked` events.
ShownPath show_path(const FollowedItem& item, const std::set<const ClrunEvent*>& marked);

/// "64 < 64: false", for a test in the path.
std::string test_text(const FollowedItem& item, const ClrunEvent& test);

}  // namespace clrun
