#pragma once

#include "worker/sanitize/copy_launch.hpp"

namespace clrun {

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
