#include "core/platform/pages.hpp"

#include <uv.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "core/platform/mappings.hpp"
#include "core/platform/system.hpp"

namespace clrun {
namespace {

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
    if (found == blocks_.end() || !make_writable(found->pages.get(), size)) return nullptr;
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

size_t installed_memory() { return uv_get_total_memory(); }

size_t peak_memory() {
  uv_rusage_t usage{};
  uv_getrusage(&usage);
  // Before 1.45, libuv passes on the bytes of macOS as they are.
  return (is_macos && uv_version() < 0x012D00 ? 1 : 1024) * usage.ru_maxrss;
}

std::shared_ptr<std::byte> map_pages(size_t size, size_t fence) {
  if (size > SparePages::largest) return new_pages(size, fence);
  const size_t whole = (size + page_size() - 1) / page_size() * page_size();
  std::shared_ptr<std::byte> pages = SparePages::all().take(whole, fence);
  if (!pages) pages = new_pages(whole, fence);
  if (!pages) return nullptr;
  return {pages.get(), [=](std::byte* /*start*/) { SparePages::all().put({whole, fence, pages}); }};
}

}  // namespace clrun
