#pragma once

#include "worker/sanitize/copy_launch.hpp"

namespace clrun {

/// "17" or "(17, 3)"
template <class Id>
std::string id_text(const Id& id) {
  const std::string numbers = join(id, ", ", [](auto number) { return std::to_string(number); });
  return id.size() > 1 ? fmt::format("({})", numbers) : numbers;
}
inline std::string item_text(const Shape& id) { return "work-item " + id_text(id); }

/// A buffer goes by the job's name, and any other object by the kernel's.
std::string name_of(const BoundObject& bound);

/// What lies at a byte offset, within an object or not, in the object's own shape: "tile[3][17]", "y[2, 3].x". With a
/// `size`, it is the whole that takes at most so many bytes.
std::string element_at(const BoundObject& bound, int64_t offset, uint64_t size = 0);

/// The same, if an index into an inner array, whose elements take `stride` bytes, was out of range.
std::string stray_element_at(const BoundObject& bound, int64_t offset, int64_t index, uint64_t stride);

/// "where x has 64 elements"
std::string extent_of(const BoundObject& bound);

}  // namespace clrun
