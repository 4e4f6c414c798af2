#include "core/platform/shared_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/platform/descriptor.hpp"

namespace clrun {

SharedFile::SharedFile(const std::string& path, size_t size) : size_(size) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  require_success(static_cast<bool>(file), "make a file");
  // To pass this limit would kill the process.
  rlimit largest{};
  getrlimit(RLIMIT_FSIZE, &largest);
  errno = size > largest.rlim_cur ? EFBIG : posix_fallocate(file.get(), 0, static_cast<off_t>(size));
  require_success(errno == 0, "make a file");
  map(file.get());
}

SharedFile::SharedFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  require_success(static_cast<bool>(file), "open a file");
  size_ = static_cast<size_t>(lseek(file.get(), 0, SEEK_END));
  map(file.get());
}

void SharedFile::map(int descriptor) {
  void* start = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  require_success(start != MAP_FAILED, "map a file");
  pages_ = {static_cast<std::byte*>(start), [size = size_](std::byte* own) { munmap(own, size); }};
}

}  // namespace clrun
