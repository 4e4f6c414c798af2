#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/data/array.hpp"

namespace clrun {

using Colour = std::array<uint8_t, 4>;

constexpr size_t ramp_shades = 256;
/// The colours of a scalar: dark blue through green to yellow, growing lighter all the way. A last one is for NaN.
const std::array<Colour, ramp_shades + 1>& ramp();

/// Which of those a value gets. It is a macro so that the kernel that paints a frame can be given the same text.
#define CLRUN_SHADE(value, least, greatest, shades) \
  (isnan(value) ? (shades) : rint(((shades)-1) * fmin(fmax(((value) - (least)) / ((greatest) - (least)), 0.0F), 1.0F)))

inline bool is_colour(const Type& type) { return type.length() == 3 || type.length() == 4; }
/// The value that a channel has at its brightest.
double full_intensity(Scalar scalar);

/// Whether an array has rows and columns of numbers.
bool is_drawable(const Layout& layout);

/// A drawable array as RGBA pixels, taking every `step`-th row and column. Three or four lanes are a colour; otherwise
/// the first lane goes through the ramp, from its least to its greatest value.
std::vector<uint8_t> draw(const Layout& layout, const std::byte* data, size_t step = 1);

}  // namespace clrun
