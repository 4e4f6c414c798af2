#pragma once

#include <cstddef>
#include <memory>

namespace clrun {

/// Ends the case with an error if the machine has less memory than `bytes`.
void require_memory(size_t bytes);

/// Zeroed, page-aligned memory. Pages cost nothing until touched, and large blocks use huge pages.
class Pages {
 public:
  Pages() = default;
  /// `fence` bytes on each side are reserved and fault when touched.
  explicit Pages(size_t size, size_t fence = 0);
  /// Those of a file, from `offset` on. They can only be read.
  Pages(const std::shared_ptr<const std::byte>& file, size_t offset)
      : data_(file, const_cast<std::byte*>(file.get()) + offset) {}

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  /// The same, which keeps them alive.
  [[nodiscard]] std::shared_ptr<const std::byte> shared() const { return data_; }
  /// Makes any later write a fault, so that a stray kernel cannot change a reference.
  void protect() const;

 private:
  std::shared_ptr<std::byte> data_;
  size_t size_ = 0;
};

}  // namespace clrun
