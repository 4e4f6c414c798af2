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

/// The first `size` bytes of a file, which are read only as they are touched. Null, with errno set, if it cannot be.
std::shared_ptr<const std::byte> map_file(const std::string& path, size_t size);

/// A file that lives in memory alone, for as long as a process has it open.
Descriptor memory_file();
/// A path by which this process can open a file or a folder again. It has no spaces.
std::string path_of(const Descriptor& file);
/// One by which this user's other processes can, too.
std::string path_for_others(const Descriptor& file);
/// Writes such a file, which is given by that path.
void fill_memory_file(const std::string& path, std::string_view bytes);
/// Gives a file that size and maps it, so that every process which does the same sees the same bytes.
std::shared_ptr<std::byte> map_shared(const Descriptor& file, size_t size);
/// For a part of that which is still all zeros, and is going to be written.
void ask_for_huge_pages(std::byte* shared, size_t size);

}  // namespace clrun
