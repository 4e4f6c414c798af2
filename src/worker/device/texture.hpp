#pragma once

#include "worker/device/program.hpp"

namespace clrun {

/// An OpenGL texture that kernels can write. The device must have been opened with the window's sharing properties.
class SharedTexture {
 public:
  SharedTexture(Device& device, unsigned texture);

  /// Takes the texture from OpenGL, launches a kernel with it as one argument, and gives it back.
  void launch_into(Kernel& kernel, size_t argument, const NdRange& range);

 private:
  struct Handle;
  std::shared_ptr<Handle> handle_;
};

}  // namespace clrun
