#pragma once

#include <optional>
#include <string>

#include "core/base/bitmap.hpp"
#include "core/protocol/case_outcome.hpp"
#include "expr/ir/contents.hpp"

// What is looked for in whole buffers, beside the checks.
namespace clrun {

/// The first value whose bits differ between two states of a buffer.
std::optional<std::string> first_change(Contents& before, Contents& after);

/// The median of how far some values in the middle of a buffer have moved. Those that `coverage` lacks count as 0.
double usual_change(Contents& before, Contents& after, const Bitmap* coverage);

/// Changes with any bit of them.
uint64_t digest_of_values(Contents& contents);
/// The same for the values that `coverage` has.
uint64_t digest_of_values(Contents& contents, const Bitmap& coverage);

/// What checks have left out of a buffer that they have read some of. A field of a struct that is never read, and that
/// the kernel has left as it was in `before`, is not missed.
std::optional<std::string> unchecked_part(const Bitmap& coverage, Contents& after, Contents* before);

/// The same, but only for values that a kernel has written.
std::optional<std::string> unchecked_change(const Bitmap& coverage, Contents& after, Contents* before);

/// Fails a check if a value that `coverage` leaves out is not as it was in `before`. Null stands for poison.
/// Returns how many are not.
uint64_t require_untouched(const Bitmap& coverage, Contents& after, Contents* before, CheckResult& result);

}  // namespace clrun
