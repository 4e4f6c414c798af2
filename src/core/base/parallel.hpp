#pragma once

#include <cstddef>
#include <functional>

namespace clrun {

size_t thread_count();

/// Runs `task(index, thread)` for each index below `count`, on every core. Each thread takes its indices in
/// rising order. If tasks throw, what the lowest index threw comes out, so that an error does not depend on timing.
void parallel_for(size_t count, const std::function<void(size_t index, size_t thread)>& task);

/// Runs `task(first, count)` over consecutive pieces of 0..total, on every core.
void parallel_pieces(size_t total, size_t piece, const std::function<void(size_t first, size_t count)>& task);

void parallel_copy(std::byte* to, const std::byte* from, size_t size);

}  // namespace clrun
