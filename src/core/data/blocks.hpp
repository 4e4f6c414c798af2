#pragma once

#include <functional>

#include "core/data/array.hpp"

namespace clrun {

/// One lane or field of some consecutive elements of an array.
struct ValueBlock {
  using Cells = std::array<Cell, 512>;

  const Layout& layout;
  size_t leaf;
  size_t first;
  size_t count;

  [[nodiscard]] Scalar scalar() const { return layout.type().leaves()[leaf].scalar; }
  /// The number of its `i`-th value in the array, counted through lanes and fields.
  [[nodiscard]] size_t value(size_t i) const { return (first + i) * layout.type().leaves().size() + leaf; }
  /// `data` is the array's first element.
  [[nodiscard]] Cells load(const std::byte* data) const;
  void store(const Cells& cells, std::byte* data) const;
};

// These go through a whole array on every core.
void for_each_block(const Layout& layout, const std::function<void(const ValueBlock&)>& visit);
void for_each_float_block(const Layout& layout, const std::function<void(const ValueBlock&)>& visit);

bool has_floats(const Type& type);

}  // namespace clrun
