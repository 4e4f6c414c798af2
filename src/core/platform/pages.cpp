#include "core/platform/pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <mutex>

namespace clrun {
namespace {

constexpr size_t huge_page = size_t{2} << 20;

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

std::shared_ptr<std::byte> owning(void* mapping, size_t size) {
  return {static_cast<std::byte*>(mapping), [size](std::byte* start) { munmap(start, size); }};
}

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
  if (size >= huge_page) madvise(inside, size, MADV_HUGEPAGE);
  // libuv starts a child by fork, which would take long over large buffers.
  if (size >= huge_page) madvise(inside, size, MADV_DONTFORK);
  return {mapping, static_cast<std::byte*>(inside)};
}

/// Small blocks that have been given back. To map and unmap them would be a fifth of a small case's time.
class SparePages {
 public:
  static constexpr size_t largest = size_t{256} << 10;
  struct Block {
    size_t size, fence;
    std::shared_ptr<std::byte> pages;
  };

  /// It is never destroyed, since pages may come back as the process ends.
  static SparePages& all() {
    static auto* const spare = new SparePages;
    return *spare;
  }

  std::shared_ptr<std::byte> take(size_t size, size_t fence) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(blocks_, [&](const Block& block) { return block.size == size && block.fence == fence; });
    if (found == blocks_.end() || mprotect(found->pages.get(), size, PROT_READ | PROT_WRITE) != 0) return nullptr;
    std::shared_ptr<std::byte> pages = found->pages;
    blocks_.erase(found);
    std::fill_n(pages.get(), size, std::byte{});
    return pages;
  }

  void put(Block block) {
    constexpr size_t most = 24;
    const std::scoped_lock lock(mutex_);
    blocks_.push_front(std::move(block));
    if (blocks_.size() > most) blocks_.pop_back();
  }

 private:
  std::mutex mutex_;
  std::deque<Block> blocks_;
};

}  // namespace

size_t installed_memory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page_size(); }

size_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<size_t>(usage.ru_maxrss);
}

std::shared_ptr<std::byte> map_pages(size_t size, size_t fence) {
  if (size > SparePages::largest) return new_pages(size, fence);
  const size_t whole = (size + page_size() - 1) / page_size() * page_size();
  std::shared_ptr<std::byte> pages = SparePages::all().take(whole, fence);
  if (!pages) pages = new_pages(whole, fence);
  if (!pages) return nullptr;
  return {pages.get(), [=](std::byte* /*start*/) { SparePages::all().put({whole, fence, pages}); }};
}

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
  if (std::align(huge_page, huge_page, start, size) == nullptr) return;
  size -= size % huge_page;
  for (size_t at = 0; at < size; at += huge_page) static_cast<std::byte*>(start)[at] = {};
  madvise(start, size, collapse);
}

}  // namespace clrun
