#pragma once

#include <string>
#include <vector>

#include "core/base/memory.hpp"
#include "core/data/number.hpp"
#include "core/data/type.hpp"

namespace clrun {

/// Extents, row-major.
using Shape = std::vector<size_t>;

/// The type and shape of an array. Its size is within the limits, so arithmetic on it cannot overflow.
class Layout {
 public:
  Layout(Type type, Shape shape);

  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] size_t bytes() const { return count_ * type_.size(); }
  /// Scalars, counted through lanes and fields.
  [[nodiscard]] size_t values() const { return count_ * type_.leaves().size(); }

  /// "float4[9, 14]"
  [[nodiscard]] std::string text() const;
  /// "[2, 5]" for a flat index.
  [[nodiscard]] std::string subscript(size_t index) const;
  /// The `value`-th scalar of the elements at `data`.
  [[nodiscard]] Number read(const std::byte* data, size_t value) const;
  void write(std::byte* data, size_t value, Cell cell) const;

 private:
  Type type_;
  Shape shape_;
  size_t count_ = 1;
};

/// Elements in host memory. Copies share them.
struct Array {
  /// Zeroed. Even an empty array has room for one element, which a read in a branch not taken may touch.
  explicit Array(const Layout& of) : layout(of), pages(of.bytes() + of.type().size()) {}
  Array(Layout of, Pages filled) : layout(std::move(of)), pages(std::move(filled)) {}

  [[nodiscard]] std::byte* data() const { return pages.data(); }
  [[nodiscard]] Number read(size_t value) const { return layout.read(data(), value); }
  void write(size_t value, Cell cell) const { layout.write(data(), value, cell); }

  Layout layout;
  Pages pages;
};

/// The coordinates of a flat index in a shape.
Shape coordinates_of(size_t index, const Shape& shape);

}  // namespace clrun
