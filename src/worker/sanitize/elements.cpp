#include "worker/sanitize/elements.hpp"

#include <algorithm>

namespace clrun {
namespace {

/// Rounds down, and leaves the rest in `offset`.
int64_t take_index(int64_t& offset, uint64_t size) {
  const auto stride = static_cast<int64_t>(std::max<uint64_t>(size, 1));
  const int64_t index = offset / stride - (offset % stride < 0 ? 1 : 0);
  offset -= index * stride;
  return index;
}

/// An index that is out of range, and the bytes that it steps by.
struct Stray {
  int64_t index = 0;
  uint64_t stride = 0;
};

std::string path_within(const tree::Type& type, int64_t offset, uint64_t size, Stray stray) {
  const bool is_whole = type.is_number() ? size < type.scalar().size || size >= type.size : type.size <= size;
  if (stray.stride == 0 && offset == 0 && is_whole && !type.is_array()) return "";
  if (type.is_array() || type.kind == tree::Type::Kind::vector) {
    int64_t index = take_index(offset, type.element->size);
    if (type.element->size == stray.stride) index = std::exchange(stray, {}).index;
    if (!type.is_array() && index >= 0 && index < static_cast<int64_t>(type.length))
      return type.length <= 4 ? std::string{'.', "xyzw"[index]} : fmt::format(".s{:x}", index);
    return fmt::format("[{}]{}", index, path_within(*type.element, offset, size, stray));
  }
  for (const tree::Field& field : type.fields) {
    const int64_t within = offset - static_cast<int64_t>(field.offset);
    if (within >= 0 && within < static_cast<int64_t>(field.type->size))
      return (field.name.empty() ? "" : "." + field.name) + path_within(*field.type, within, size, stray);
  }
  return "";
}

std::string element_of_buffer(const TakenBuffer& taken, int64_t offset, uint64_t size) {
  const Layout& layout = taken.buffer->layout();
  const Type& type = layout.type();
  int64_t flat = take_index(offset, type.size());
  Strings indices;
  // Only the first index can be out of range.
  for (size_t axis = 0, stride = layout.count(); axis < layout.shape().size(); ++axis) {
    stride /= std::max<size_t>(layout.shape()[axis], 1);
    indices.push_back(std::to_string(take_index(flat, stride)));
  }
  std::string path;
  for (const Leaf& leaf : type.leaves()) {
    if (static_cast<int64_t>(leaf.offset) <= offset && (offset > 0 || (size > 0 && size < type.size())))
      path = leaf.path;
  }
  return fmt::format("{}[{}]{}", taken.buffer->name, indices.empty() ? std::to_string(flat) : join(indices), path);
}

std::string element_of_variable(const BoundObject& bound, int64_t offset, uint64_t size, Stray stray) {
  const tree::Type& type = *bound.object->type;
  const bool is_outside = offset < 0 || offset >= static_cast<int64_t>(type.size);
  if (!bound.object->parameter && (type.is_array() || !is_outside))
    return name_of(bound) + path_within(type, offset, size, stray);
  const int64_t index = take_index(offset, type.size);
  return fmt::format(fmt::runtime(bound.object->parameter ? "{}[{}]{}" : "(&{})[{}]{}"), name_of(bound), index,
                     path_within(type, offset, size, stray));
}

std::string where_it_has(const std::string& name, const Shape& extents) {
  return fmt::format("where {} has {}", name,
                     extents.size() > 1 ? extents_text(extents) + " elements" : counted(extents[0], "element"));
}

}  // namespace

std::string name_of(const BoundObject& bound) {
  return bound.buffer != nullptr ? bound.buffer->buffer->name : bound.object->name;
}

std::string element_at(const BoundObject& bound, int64_t offset, uint64_t size) {
  return bound.buffer != nullptr ? element_of_buffer(*bound.buffer, offset + static_cast<int64_t>(bound.origin), size)
                                 : element_of_variable(bound, offset, size, {});
}

std::string stray_element_at(const BoundObject& bound, int64_t offset, int64_t index, uint64_t stride) {
  const auto start = static_cast<int64_t>(static_cast<uint64_t>(offset) - static_cast<uint64_t>(index) * stride);
  return element_of_variable(bound, start, 0, {index, stride});
}

std::string extent_of(const BoundObject& bound) {
  const std::string name = name_of(bound);
  if (const TakenBuffer* taken = bound.buffer) {
    const Layout& layout = taken->buffer->layout();
    if (taken->part)
      return fmt::format("outside the part that it is given, {} to {}", element_at(bound, 0),
                         element_at(bound, static_cast<int64_t>(bound.size - layout.type().size())));
    return where_it_has(name, layout.shape().size() > 1 ? layout.shape() : Shape{layout.count()});
  }
  const tree::Type* type = bound.object->type;
  if (bound.object->parameter && bound.size == 0) return fmt::format("where {} is null", name);
  Shape extents;
  if (bound.object->parameter) extents.push_back(bound.size / std::max<uint64_t>(type->size, 1));
  for (; type->is_array(); type = type->element) extents.push_back(type->length);
  if (extents.empty()) return fmt::format("where {} is one {}", name, type->name.empty() ? "value" : type->name);
  return where_it_has(name, extents);
}

}  // namespace clrun
