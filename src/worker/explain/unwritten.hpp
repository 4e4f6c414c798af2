#pragma once

#include "worker/explain/followed_item.hpp"

// Why a launch has not written an element.
namespace clrun {

/// A global id, which may lie outside the range.
using LooseId = std::vector<int64_t>;

/// The work-item whose job an element seems to be, going by who writes those around it, or else by its indices.
LooseId likely_writer(TracedLaunch& traced, const Layout& layout, const Spot& element, bool is_thorough);
/// By its indices alone.
LooseId id_by_indices(const Groups& groups, const Layout& layout, size_t index);

/// The test in a path that has kept the item from a store to the element's buffer; null if none plainly has.
const ClrunEvent* test_in_the_way(const FollowedItem& item, const Spot& element);

}  // namespace clrun
