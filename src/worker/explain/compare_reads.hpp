#pragma once

#include "check/diagnose/reference_reads.hpp"
#include "worker/explain/followed_item.hpp"

namespace clrun {

/// By the names of the buffers.
using Layouts = std::map<std::string, Layout>;

/// "the reference reads a[3, 0..64] and b[0..64, 5]"
std::string reference_reads_text(const ReferenceReads& reference, const Layouts& layouts);

/// Which of the reference's inputs do not go into a store of an item, and what does in their place.
Strings compare_reads(const ReferenceReads& reference, const Layouts& layouts, const FollowedItem& item,
                      const ClrunEvent& store);

}  // namespace clrun
