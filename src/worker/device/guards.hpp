#pragma once

#include "core/data/type.hpp"
#include "worker/device/opencl.hpp"

namespace clrun {

/// Known bytes on both sides of the elements of a buffer.
class Guards {
 public:
  /// The elements take `inside` bytes after the first `before` of the buffer's `total`.
  Guards(cl::CommandQueue queue, cl::Buffer buffer, const Type& type, size_t before, size_t inside, size_t total);
  Guards(const Guards&) = delete;
  Guards& operator=(const Guards&) = delete;
  ~Guards();

  void request();
  std::optional<Overrun> overrun();

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  size_t before_;
  size_t inside_;
  std::vector<uint8_t> pattern_;  ///< Of both zones, one after the other.
  std::vector<uint8_t> found_;
};

}  // namespace clrun
