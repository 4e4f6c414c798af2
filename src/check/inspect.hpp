#pragma once

#include <optional>
#include <string>

#include "base/bitmap.hpp"
#include "expr/ir/contents.hpp"

// What --validate looks for in whole buffers. Each gives its finding in words, or nothing.
namespace clrun {

/// The first value whose bits differ between two states of a buffer.
std::optional<std::string> first_change(Contents& before, Contents& after);

/// What checks have left out of a buffer that they have read some of. A field of a struct that is never read, and that
/// the kernel has left as it was in `before`, is not missed.
std::optional<std::string> unchecked_part(const Bitmap& coverage, Contents& after, Contents* before);

}  // namespace clrun
