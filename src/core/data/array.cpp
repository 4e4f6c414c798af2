#include "core/data/array.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/data/cells.hpp"

namespace clrun {
namespace {

std::string bracketed(const Shape& numbers) {
  return "[" + join(numbers, ", ", [](size_t number) { return std::to_string(number); }) + "]";
}

}  // namespace

Layout::Layout(Type type, Shape shape) : type_(std::move(type)), shape_(std::move(shape)) {
  size_t room = limits::buffer_bytes / type_.size();
  for (const size_t extent : shape_) {
    if (extent > room)
      refuse("{} is larger than {}, the limit for one buffer", text(), bytes_text(limits::buffer_bytes));
    room /= std::max<size_t>(extent, 1);
    count_ *= extent;
  }
}

std::string Layout::text() const { return type_.name() + bracketed(shape_); }

std::string Layout::subscript(size_t index) const { return bracketed(coordinates_of(index, shape_)); }

Number Layout::read(const std::byte* data, size_t value) const {
  const Leaf& leaf = type_.leaves()[value % type_.leaves().size()];
  return {leaf.scalar, load_cell(leaf.scalar, data + value / type_.leaves().size() * type_.size() + leaf.offset)};
}

void Layout::write(std::byte* data, size_t value, Cell cell) const {
  const Leaf& leaf = type_.leaves()[value % type_.leaves().size()];
  store_cell(leaf.scalar, cell, data + value / type_.leaves().size() * type_.size() + leaf.offset);
}

Shape coordinates_of(size_t index, const Shape& shape) {
  Shape coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    const size_t extent = std::max<size_t>(shape[axis], 1);
    coordinates[axis] = index % extent;
    index /= extent;
  }
  return coordinates;
}

}  // namespace clrun
