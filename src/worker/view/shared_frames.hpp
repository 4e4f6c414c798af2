#pragma once

#include "worker/device/program.hpp"
#include "worker/device/texture.hpp"

namespace clrun {

/// Paints a buffer into a window's texture on the device, as draw() would on the host.
class SharedFrames {
 public:
  SharedFrames(Device& device, unsigned texture, const Layout& layout, bool is_image);

  void paint(const Memory& frame);

 private:
  Program program_;
  SharedTexture texture_;
  Shape shape_;
  bool is_colour_;
  std::unique_ptr<Memory> ramp_;
  std::unique_ptr<Memory> extremes_;
};

}  // namespace clrun
