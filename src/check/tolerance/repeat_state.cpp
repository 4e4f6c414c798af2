#include "check/tolerance/repeat_state.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"

namespace clrun {
namespace {

Shape shape_of(const Layout& one, size_t copies) { return copies == 1 ? one.shape() : Shape{copies * one.count()}; }

}  // namespace

RepeatState::RepeatState(Contents& start, size_t copies)
    : Contents(start.name, Layout(start.layout.type().widened(), shape_of(start.layout, copies))), values_(layout) {
  const std::byte* data = start.all();
  const size_t each = start.layout.values();
  parallel_pieces(each, size_t{1} << 16, [&](size_t first, size_t count) {
    for (size_t value = first; value < first + count; ++value)
      values_.write(value, start.layout.read(data, value).cell);
  });
  const size_t bytes = layout.bytes() / copies;
  for (size_t copy = 1; copy < copies; ++copy) parallel_copy(values_.data() + copy * bytes, values_.data(), bytes);

  // The kernel's state has the precision of the buffer, and is exact only where its values show that.
  for (size_t leaf = 0; leaf < start.layout.type().leaves().size(); ++leaf) {
    const Scalar type = start.stored_as.value_or(start.layout.type().leaves()[leaf].scalar);
    if (is_float(type)) stored_as = std::min(stored_as.value_or(type), type);
    if (start.resolution(leaf) == 0) scatter = std::min(start.scatter, Scatter::irregular);
  }
  step = start.step;
  signed_steps = start.signed_steps;
}

}  // namespace clrun
