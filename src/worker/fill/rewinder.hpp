#pragma once

#include "worker/fill/buffers.hpp"

namespace clrun {

/// Puts buffers back as they were created, again and again. An input that kernels write is restored from a copy on the
/// device. Outputs keep what they hold.
class Rewinder {
 public:
  explicit Rewinder(Buffers& buffers) : buffers_(buffers) {}

  void rewind();

 private:
  void restore(Buffer& buffer);

  Buffers& buffers_;
  std::map<const Buffer*, std::unique_ptr<Memory>> copies_;
};

}  // namespace clrun
