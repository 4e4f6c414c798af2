#include "core/base/memory.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/platform/pages.hpp"

namespace clrun {

void require_memory(size_t bytes) {
  static const size_t installed = installed_memory();
  if (bytes > installed) {
    raise(Status::error, "{} of host memory are needed, and this machine has {}", bytes_text(bytes),
          bytes_text(installed));
  }
}

Pages::Pages(size_t size, size_t fence) : size_(std::max<size_t>(size, 1)) {
  require_memory(size);
  data_ = map_pages(size_, fence);
  if (!data_) raise(Status::error, "out of host memory: {} more could not be had", bytes_text(size));
}

void Pages::protect() const { make_read_only(data(), size_); }

}  // namespace clrun
