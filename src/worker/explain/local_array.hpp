#pragma once

#include "worker/explain/followed_item.hpp"

namespace clrun {

/// What the local array that an item's plan shows holds at each barrier. After the first, only what has changed is
/// listed.
Strings contents_at_barriers(const FollowedItem& item);

}  // namespace clrun
