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
  /// Of a call that asks for up to `bytes`. That is 0 if the driver would take no data for it.
  Start(cl_mem_flags given_flags, void* given_data, size_t bytes);

  [[nodiscard]] bool is_cleared() const { return zeros_ != nullptr; }
  /// Whether it has no data and could not be cleared, and so must not be stored.
  [[nodiscard]] bool is_stale() const { return is_stale_; }

  // For the driver.
  cl_mem_flags flags;
  void* data;

 private:
  std::unique_ptr<void, void (*)(void*)> zeros_{nullptr, std::free};
  bool is_stale_ = false;
};

/// The most that an image can take; 0 for one that cannot be given data.
size_t most_bytes_of(const cl_image_format* format, const cl_image_desc* shape);

/// Whether that has worked.
bool clear_svm(cl_context context, cl_svm_mem_flags flags, void* start, size_t bytes);

}  // namespace clrun::layer
