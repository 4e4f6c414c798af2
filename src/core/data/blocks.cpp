#include "core/data/blocks.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/data/cells.hpp"

namespace clrun {

ValueBlock::Cells ValueBlock::load(const std::byte* data) const {
  const Type& type = layout.type();
  Cells cells;  // NOLINT(*-member-init): loading fills what is used
  load_cells(scalar(), data + first * type.size() + type.leaves()[leaf].offset, static_cast<ptrdiff_t>(type.size()),
             count, cells.data());
  return cells;
}

void ValueBlock::store(const Cells& cells, std::byte* data) const {
  const Type& type = layout.type();
  store_cells(scalar(), cells.data(), count, data + first * type.size() + type.leaves()[leaf].offset,
              static_cast<ptrdiff_t>(type.size()));
}

void for_each_block(const Layout& layout, const std::function<void(const ValueBlock&)>& visit) {
  constexpr size_t block = std::tuple_size_v<ValueBlock::Cells>;
  parallel_pieces(layout.count(), 64 * block, [&](size_t start, size_t count) {
    for (size_t first = start; first < start + count; first += block) {
      for (size_t leaf = 0; leaf < layout.type().leaves().size(); ++leaf)
        visit({layout, leaf, first, std::min(block, start + count - first)});
    }
  });
}

void for_each_float_block(const Layout& layout, const std::function<void(const ValueBlock&)>& visit) {
  if (!has_floats(layout.type())) return;
  for_each_block(layout, [&](const ValueBlock& block) {
    if (is_float(block.scalar())) visit(block);
  });
}

bool has_floats(const Type& type) {
  return std::ranges::any_of(type.leaves(), [](const Leaf& leaf) { return is_float(leaf.scalar); });
}

}  // namespace clrun
