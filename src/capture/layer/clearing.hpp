#pragma once

#include <cstdlib>
#include <memory>

#include "capture/layer/driver.hpp"

// Memory that a program has never written holds whatever lay there before, such as its freed heap. None of that may
// reach a capture, so new memory starts as zeros.

namespace clrun::layer {

/// What a new buffer or image starts with.
class Start {
 public:
  /// Of a call that asks for `count` things of up to `size` bytes. It asks for none if it names other memory to share.
  Start(cl_mem_flags given_flags, void* given_data, size_t count, size_t size = 1);
  Start(cl_mem_flags given_flags, void* given_data, const cl_image_desc* image);

  [[nodiscard]] bool is_cleared() const { return zeros_ != nullptr; }
  /// Whether it is too large to clear, and so must not be stored.
  [[nodiscard]] bool is_stale() const { return is_stale_; }

  // For the driver.
  cl_mem_flags flags;
  void* data;

 private:
  std::unique_ptr<void, void (*)(void*)> zeros_{nullptr, std::free};
  bool is_stale_ = false;
};

/// Whether that has worked.
bool clear_svm(cl_context context, void* start, size_t bytes);

}  // namespace clrun::layer
