#pragma once

#include <optional>

#include "core/data/pixels.hpp"

namespace clrun {

enum class Access { read_write, read, write };

/// How a buffer is held on a device.
struct Placement {
  Access access = Access::read_write;
  bool mapped = false;
  bool svm = false;
  bool holds_images = false;  ///< Of a buffer that images lie in.

  std::optional<PixelFormat> image;
  bool is_array = false;  ///< Of images, which the first extent counts.
  /// A 1-D image is then an image1d_buffer_t.
  bool lies_in_buffer = false;
};

}  // namespace clrun
