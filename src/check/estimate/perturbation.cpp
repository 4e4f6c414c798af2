#include "check/estimate/perturbation.hpp"

#include <algorithm>
#include <span>

#include "core/base/hash.hpp"
#include "core/data/blocks.hpp"

namespace clrun {
namespace {

/// Fills an array with the floats of a few elements in its middle, or with only the largest of those.
void repeat_middle(const Layout& layout, std::byte* data, bool only_largest) {
  // No usual length of a row is a multiple of this.
  constexpr size_t few = 7;
  const size_t first = layout.count() / 2;
  const size_t count = std::min(few, layout.count() - first);
  std::vector<ValueBlock::Cells> middles;
  for (size_t leaf = 0; leaf < layout.type().leaves().size() && count > 0; ++leaf) {
    ValueBlock::Cells& middle = middles.emplace_back(ValueBlock{layout, leaf, first, count}.load(data));
    if (only_largest) middle.fill(std::ranges::max(std::span(middle).first(count), {}, real_of));
  }
  for_each_float_block(layout, [&](const ValueBlock& block) {
    ValueBlock::Cells cells{};
    for (size_t i = 0; i < block.count; ++i) cells[i] = middles[block.leaf][(block.first + i) % count];
    block.store(cells, data);
  });
}

}  // namespace

double Perturbation::of(double value, Scalar type, uint64_t place) const {
  // Among many values, some have a dozen bits by chance. Hardly any has so few.
  if (kind == Kind::rounding && round_to(value, Scalar::bf16) == value) return value;
  const uint64_t key = kind == Kind::rounding ? static_cast<uint64_t>(cell_of(std::fabs(value))) : place;
  double by = kind == Kind::scale || (mix(salt, key) & 1U) != 0 ? step : -step;
  if (kind == Kind::bend) by = -step / (1 + std::fabs(value));
  const double moved = round_to(value * (1 + by), type);
  return std::isfinite(moved) ? moved : value;
}

void Perturbation::apply(const std::string& name, const Layout& layout, std::byte* data) const {
  if (kind == Kind::level || kind == Kind::tile) return repeat_middle(layout, data, kind == Kind::level);
  const uint64_t start = mix(0, name);
  for_each_float_block(layout, [&](const ValueBlock& block) {
    ValueBlock::Cells cells = block.load(data);
    const auto looks_chosen = [](Cell cell) { return resolution_of(real_of(cell)) != 0; };
    if (kind == Kind::rounding && std::ranges::all_of(std::span(cells).first(block.count), looks_chosen)) return;
    for (size_t i = 0; i < block.count; ++i)
      cells[i] = cell_of(of(real_of(cells[i]), block.scalar(), start + block.value(i)));
    block.store(cells, data);
  });
}

ContentsPtr Perturbation::of(const ContentsPtr& contents) const {
  if (!contents) return nullptr;
  const Array copy(contents->layout);
  contents->copy_to(copy.data(), 0, copy.layout.count());
  apply(contents->name, copy.layout, copy.data());
  return kept_contents(contents->name, copy);
}

}  // namespace clrun
