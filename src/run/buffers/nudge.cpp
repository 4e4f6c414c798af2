#include "run/buffers/nudge.hpp"

#include "base/hash.hpp"
#include "data/blocks.hpp"

namespace clrun {

double Nudge::of(double value, Scalar type, uint64_t place) const {
  if (kind == Kind::rounding && grain_of(value) != 0) return value;
  const uint64_t key = kind == Kind::rounding ? static_cast<uint64_t>(cell_of(std::fabs(value))) : place;
  double by = (mix(salt, key) & 1U) != 0 ? step : -step;
  if (kind == Kind::bend) by = -step / (1 + std::fabs(value));
  const double moved = round_to(value * (1 + by), type);
  return std::isfinite(moved) ? moved : value;
}

void Nudge::apply(const std::string& name, const Layout& layout, std::byte* data) const {
  const uint64_t start = mix(0, name);
  for_each_float_block(layout, [&](const ValueBlock& block) {
    ValueBlock::Cells cells = block.load(data);
    for (size_t i = 0; i < block.count; ++i)
      cells[i] = cell_of(of(real_of(cells[i]), block.scalar(), start + block.value(i)));
    block.store(cells, data);
  });
}

ContentsPtr Nudge::of(const ContentsPtr& contents) const {
  if (!contents) return nullptr;
  const Array copy(contents->layout);
  contents->copy_to(copy.data(), 0, copy.layout.count());
  apply(contents->name, copy.layout, copy.data());
  return kept_contents(contents->name, copy);
}

}  // namespace clrun
