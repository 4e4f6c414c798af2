#pragma once

#include <optional>
#include <string>

#include "core/data/array.hpp"

// Integers stand for a PNG's samples as they are stored, and floats for 0 to 1 over their range. Gamma is not applied.
namespace clrun {

struct PngFile {
  std::string bytes;
  size_t clipped = 0;  ///< How many values it could not hold.
};

/// Reads a picture, with as many channels as a `wanted` vector type has lanes.
Array parse_png(std::string_view bytes, const std::optional<Type>& wanted);
/// The layout of that, from the header alone.
Layout png_layout(std::string_view bytes, const std::optional<Type>& wanted);

/// Writes a 2-D array of 1 to 4 lanes, or a 3-D one whose last axis has 1 to 4 channels.
PngFile format_png(const Layout& layout, const std::byte* data);

}  // namespace clrun
