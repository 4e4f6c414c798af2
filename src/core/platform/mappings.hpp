#pragma once

#include <cstddef>
#include <memory>

// Each system's part of map_pages(), for this folder alone.
namespace clrun {

size_t page_size();
std::shared_ptr<std::byte> new_pages(size_t size, size_t fence);
bool make_writable(std::byte* pages, size_t size);

}  // namespace clrun
