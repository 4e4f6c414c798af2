#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/memory.hpp"

namespace clrun {

/// A set of indices below a size, which threads may add to at once. An empty one takes no memory.
class Bitmap {
 public:
  explicit Bitmap(size_t size) : size_(size), pages_((size / 64 + 1) * 8) {}

  void set(size_t first, size_t count = 1);
  /// Sets all that another of the same size has.
  void add(const Bitmap& other);
  [[nodiscard]] bool test(size_t index) const { return (words()[index / 64] >> (index % 64) & 1U) != 0; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t count() const;
  /// The first index from `start` on whose bit is `value`, or size().
  [[nodiscard]] size_t next(size_t start, bool value = true) const;

 private:
  [[nodiscard]] uint64_t* words() const { return reinterpret_cast<uint64_t*>(pages_.data()); }

  size_t size_;
  Pages pages_;
};

}  // namespace clrun
