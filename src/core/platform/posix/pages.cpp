#include "core/platform/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "core/platform/mappings.hpp"
#include "core/platform/system.hpp"

namespace clrun {
namespace {

constexpr size_t huge_page = size_t{2} << 20;

std::shared_ptr<std::byte> owning(void* mapping, size_t size) {
  return {static_cast<std::byte*>(mapping), [size](std::byte* start) { munmap(start, size); }};
}

}  // namespace

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

std::shared_ptr<std::byte> new_pages(size_t size, size_t fence) {
  const size_t alignment = size >= huge_page ? huge_page : page_size();
  const size_t reserved = size + 2 * fence + alignment;
  void* start = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  const std::shared_ptr<std::byte> mapping = owning(start, reserved);
  void* inside = mapping.get() + fence;
  size_t room = reserved - fence;
  std::align(alignment, size, inside, room);
  if (mprotect(inside, size, PROT_READ | PROT_WRITE) != 0) return nullptr;
#ifdef __linux__
  if (size >= huge_page) madvise(inside, size, MADV_HUGEPAGE);
  // libuv starts a child by fork, which would take long over large buffers.
  if (size >= huge_page) madvise(inside, size, MADV_DONTFORK);
#endif
  return {mapping, static_cast<std::byte*>(inside)};
}

bool make_writable(std::byte* pages, size_t size) { return mprotect(pages, size, PROT_READ | PROT_WRITE) == 0; }

void make_read_only(std::byte* pages, size_t size) { mprotect(pages, size, PROT_READ); }

std::shared_ptr<const std::byte> map_file(const Descriptor& file, size_t size) {
  // A mapping cannot be empty.
  void* start = mmap(nullptr, size + 1, PROT_READ, MAP_PRIVATE, file.get(), 0);
  require_success(start != MAP_FAILED, "read");
  return owning(start, size + 1);
}

std::shared_ptr<std::byte> map_shared(const Descriptor& file, size_t size) {
  resize(file, size);
  // A huge page can only be mapped at a multiple of its size.
  size_t room = size + huge_page;
  void* start = mmap(nullptr, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require_success(start != MAP_FAILED, "share memory");
  const std::shared_ptr<std::byte> mapping = owning(start, room);
  std::align(huge_page, size, start, room);
  require_success(mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.get(), 0) != MAP_FAILED,
                  "share memory");
  return {mapping, static_cast<std::byte*>(start)};
}

void ask_for_huge_pages(std::byte* shared, size_t size) {
  // MADV_COLLAPSE, of Linux 6.1. Unlike MADV_HUGEPAGE, it also holds for shared memory as that is usually set up.
  constexpr int collapse = 25;
  void* start = shared;
  if (!is_linux || std::align(huge_page, huge_page, start, size) == nullptr) return;
  size -= size % huge_page;
  for (size_t at = 0; at < size; at += huge_page) static_cast<std::byte*>(start)[at] = {};
  madvise(start, size, collapse);
}

}  // namespace clrun
