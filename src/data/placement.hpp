#pragma once

#include <optional>

#include "data/pixels.hpp"

namespace clrun {

enum class Access { read_write, read, write };

/// How a buffer is held on a device.
struct Placement {
  Access access = Access::read_write;
  bool mapped = false;
  std::optional<PixelFormat> image;
};

}  // namespace clrun
