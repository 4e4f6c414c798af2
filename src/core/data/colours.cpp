#include "core/data/colours.hpp"

#include <algorithm>
#include <cmath>

#include "core/data/cells.hpp"

namespace clrun {
namespace {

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
  using std::fmax, std::fmin, std::isnan, std::rint;
  for (size_t i = 0; i < plane.size(); ++i)
    std::ranges::copy(ramp()[static_cast<size_t>(CLRUN_SHADE(plane[i], least, greatest, ramp_shades))], &pixels[4 * i]);
  return pixels;
}

}  // namespace

const std::array<Colour, ramp_shades + 1>& ramp() {
  static const auto colours = [] {
    constexpr std::array<std::array<double, 3>, 5> stops{
        {{24, 20, 80}, {40, 85, 150}, {30, 150, 140}, {125, 200, 85}, {250, 235, 70}}};
    std::array<Colour, ramp_shades + 1> made{};
    made.fill({255, 0, 255, 255});
    for (size_t shade = 0; shade < ramp_shades; ++shade) {
      const double place = static_cast<double>(shade * (stops.size() - 1)) / (ramp_shades - 1);
      const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
      for (size_t i = 0; i < 3; ++i)
        made[shade][i] =
            static_cast<uint8_t>(std::lerp(stops[below][i], stops[below + 1][i], place - static_cast<double>(below)));
    }
    return made;
  }();
  return colours;
}

double full_intensity(Scalar scalar) {
  if (is_float(scalar)) return 1;
  return scalar == Scalar::u16 ? 65535 : 255;
}

bool is_drawable(const Layout& layout) {
  return layout.shape().size() == 2 && layout.type().is_numeric() && layout.count() > 0;
}

std::vector<uint8_t> draw(const Layout& layout, const std::byte* data, size_t step) {
  const Type& type = layout.type();
  if (!is_colour(type)) return through_ramp(plane_of(layout, data, 0, step));
  const auto* bytes = reinterpret_cast<const uint8_t*>(data);
  if (type.name() == "uchar4" && step == 1) return {bytes, bytes + layout.bytes()};
  const double scale = 255 / full_intensity(type.scalar());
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
