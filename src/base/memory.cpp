#include "base/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clrun {
namespace {

constexpr size_t huge_page = size_t{2} << 20;

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

void require_memory(size_t bytes) {
  static const size_t installed = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
  if (bytes > installed) {
    raise(Status::error, "{} of host memory are needed, and this machine has {}", bytes_text(bytes),
          bytes_text(installed));
  }
}

Pages::Pages(size_t size, size_t fence) : size_(std::max<size_t>(size, 1)) {
  require_memory(size);
  const size_t alignment = size >= huge_page ? huge_page : page_size();
  const size_t reserved = size_ + 2 * fence + alignment;
  void* start = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start != MAP_FAILED) {
    mapping_.reset(start, [reserved](void* mapped) { munmap(mapped, reserved); });
    void* inside = static_cast<std::byte*>(start) + fence;
    size_t room = reserved - fence;
    data_ = static_cast<std::byte*>(std::align(alignment, size_, inside, room));
  }
  if (data_ == nullptr || mprotect(data_, size_, PROT_READ | PROT_WRITE) != 0) {
    raise(Status::error, "out of host memory: {} more could not be had", bytes_text(size));
  }
  if (size >= huge_page) madvise(data_, size_, MADV_HUGEPAGE);
}

void Pages::protect() const { mprotect(data_, size_, PROT_READ); }

}  // namespace clrun
