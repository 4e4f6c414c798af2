#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "data/array.hpp"

namespace clrun {

using Colour = std::array<uint8_t, 4>;

/// Dark blue at 0 through green to yellow at 1, growing lighter all the way.
Colour ramp_colour(double fraction);

/// Whether an array has rows and columns of numbers.
bool is_drawable(const Layout& layout);

/// A drawable array as RGBA pixels, taking every `step`-th row and column. Three or four lanes are a colour; otherwise
/// the first lane goes through the ramp, from its least to its greatest value.
std::vector<uint8_t> draw(const Layout& layout, const std::byte* data, size_t step = 1);

}  // namespace clrun
