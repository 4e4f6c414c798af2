#include "data/colours.hpp"

#include <algorithm>
#include <cmath>

#include "data/cells.hpp"

namespace clrun {
namespace {

constexpr Colour not_a_number{255, 0, 255, 255};

/// One lane of every `step`-th row and column.
std::vector<double> plane_of(const Layout& layout, const std::byte* data, size_t lane, size_t step) {
  const Leaf& leaf = layout.type().leaves()[lane];
  const size_t size = layout.type().size();
  std::vector<Cell> row((layout.shape()[1] + step - 1) / step);
  std::vector<double> plane;
  for (size_t y = 0; y < layout.shape()[0]; y += step) {
    load_cells(leaf.scalar, data + y * layout.shape()[1] * size + leaf.offset, static_cast<ptrdiff_t>(step * size),
               row.size(), row.data());
    for (const Cell cell : row) plane.push_back(Number{leaf.scalar, cell}.as_real());
  }
  return plane;
}

std::vector<uint8_t> through_ramp(const std::vector<double>& plane) {
  double least = INFINITY;
  double greatest = -INFINITY;
  for (const double value : plane) {
    if (!std::isfinite(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  std::vector<uint8_t> pixels(4 * plane.size());
  for (size_t i = 0; i < plane.size(); ++i) {
    const Colour colour = std::isnan(plane[i]) ? not_a_number : ramp_colour((plane[i] - least) / (greatest - least));
    std::ranges::copy(colour, &pixels[4 * i]);
  }
  return pixels;
}

}  // namespace

Colour ramp_colour(double fraction) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{24, 20, 80}, {40, 85, 150}, {30, 150, 140}, {125, 200, 85}, {250, 235, 70}}};
  const double place = std::fmin(std::fmax(fraction, 0), 1) * (stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
  Colour colour{0, 0, 0, 255};
  for (size_t i = 0; i < 3; ++i)
    colour[i] =
        static_cast<uint8_t>(std::lerp(stops[below][i], stops[below + 1][i], place - static_cast<double>(below)));
  return colour;
}

bool is_drawable(const Layout& layout) {
  return layout.shape().size() == 2 && layout.type().is_numeric() && layout.count() > 0;
}

std::vector<uint8_t> draw(const Layout& layout, const std::byte* data, size_t step) {
  const Type& type = layout.type();
  if (type.length() != 3 && type.length() != 4) return through_ramp(plane_of(layout, data, 0, step));
  const auto* bytes = reinterpret_cast<const uint8_t*>(data);
  if (type.name() == "uchar4" && step == 1) return {bytes, bytes + layout.bytes()};
  const double scale = is_float(type.scalar()) ? 255 : 1.0 / (type.scalar() == Scalar::u16 ? 257 : 1);
  std::vector<uint8_t> pixels;
  for (size_t lane = 0; lane < type.length(); ++lane) {
    const std::vector<double> plane = plane_of(layout, data, lane, step);
    pixels.resize(4 * plane.size(), 255);
    for (size_t i = 0; i < plane.size(); ++i)
      pixels[4 * i + lane] = static_cast<uint8_t>(std::lrint(std::fmin(std::fmax(plane[i] * scale, 0), 255)));
  }
  return pixels;
}

}  // namespace clrun
