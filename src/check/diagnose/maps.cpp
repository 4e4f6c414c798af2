#include "check/diagnose/maps.hpp"

#include <algorithm>

#include "check/diagnose/diagnose.hpp"
#include "core/data/colours.hpp"

namespace clrun {
namespace {

size_t tiles(size_t extent, size_t tile) { return (extent + tile - 1) / tile; }

/// For each tile of `tall` by `wide` positions, the fraction that is wrong.
std::vector<double> wrong_fractions(const Comparison& comparison, const Shape& extents, size_t tall, size_t wide) {
  const size_t across = tiles(extents[1], wide);
  std::vector<double> fractions(tiles(extents[0], tall) * across);
  const Bitmap& wrong = comparison.wrong();
  for (size_t value = wrong.next(0); value < wrong.size();
       value = wrong.next(value + comparison.subject().lanes() - value % comparison.subject().lanes())) {
    const size_t position = value / comparison.subject().lanes();
    ++fractions[position / extents[1] / tall * across + position % extents[1] / wide];
  }
  for (size_t tile = 0; tile < fractions.size(); ++tile) {
    fractions[tile] /= static_cast<double>(std::min(tall, extents[0] - tile / across * tall) *
                                           std::min(wide, extents[1] - tile % across * wide));
  }
  return fractions;
}

}  // namespace

Strings text_map(const Comparison& comparison) {
  constexpr size_t most_rows = 12;
  constexpr size_t most_columns = 48;
  const Shape extents = extents_of(comparison.subject().claim);
  if (extents.size() != 2 || std::min(extents[0], extents[1]) < 2) return {};
  const size_t tall = tiles(extents[0], most_rows);
  const size_t wide = tiles(extents[1], most_columns);
  Strings lines{tall * wide == 1
                    ? "each mark is an element: . right, # wrong"
                    : fmt::format("each mark is {} x {} elements: . right, x some wrong, # all wrong", tall, wide)};
  if (comparison.subject().lanes() > 1) lines[0] += "; an element is wrong if any of its lanes is";
  size_t tile = 0;
  for (const double fraction : wrong_fractions(comparison, extents, tall, wide)) {
    if (tile++ % tiles(extents[1], wide) == 0) lines.emplace_back();
    lines.back().push_back(".x#"[(fraction > 0 ? 1 : 0) + (fraction == 1 ? 1 : 0)]);
  }
  return lines;
}

Picture picture_of(const Comparison& comparison) {
  constexpr size_t longest_side = 256;
  const Claim& claim = comparison.subject().claim;
  if (!claim.streams) return {};
  Contents& target = *claim.target->contents;
  if (!is_drawable(target.layout) || target.layout.count() != claim.space.size()) return {};
  const Shape& extents = target.layout.shape();
  const size_t step = tiles(std::ranges::max(extents), longest_side);
  Picture picture{tiles(extents[1], step), tiles(extents[0], step), draw(target.layout, target.all(), step), {}};
  for (const double fraction : wrong_fractions(comparison, extents, step, step))
    picture.wrong.push_back(static_cast<uint8_t>(std::ceil(255 * fraction)));
  return picture;
}

}  // namespace clrun
