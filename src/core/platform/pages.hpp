#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/platform/descriptor.hpp"

namespace clrun {

size_t installed_memory();
/// The most that this process has had in memory at once.
size_t peak_memory();

/// Zeroed, page-aligned memory, with `fence` bytes on each side that fault when touched. Null if there is not so much.
std::shared_ptr<std::byte> map_pages(size_t size, size_t fence);
void make_read_only(std::byte* pages, size_t size);

/// The first `size` bytes of a file, which are read only as they are touched.
std::shared_ptr<const std::byte> map_file(const Descriptor& file, size_t size);

/// Gives a file that size and maps it, so that every process which does the same sees the same bytes.
std::shared_ptr<std::byte> map_shared(const Descriptor& file, size_t size);
/// For a part of that which is still all zeros, and is going to be written.
void ask_for_huge_pages(std::byte* shared, size_t size);

}  // namespace clrun
