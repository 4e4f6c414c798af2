#pragma once

#include <memory>
#include <span>

#include "core/data/sampler.hpp"
#include "core/protocol/case_outcome.hpp"
#include "worker/device/memory.hpp"

namespace clrun {

/// An ND-range. An empty `local` leaves it to the driver, and an empty `offset` is 0.
struct NdRange {
  Shape global, local, offset;
};

/// A kernel with the arguments that it has been given so far. Drivers crash on an argument of the wrong kind, so the
/// caller must have checked each against the signature.
class Kernel {
 public:
  struct Handle;
  explicit Kernel(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  /// Null gives a null pointer.
  void set_memory(size_t index, const Memory* memory);
  /// A sub-buffer.
  void set_part(size_t index, const Memory& buffer, size_t first_byte, size_t bytes);
  /// An image whose pixels are the bytes of a buffer.
  void set_image_in(size_t index, const Memory& buffer, const Shape& shape, const Placement& image);
  void set_value(size_t index, std::span<const std::byte> bytes);
  void set_local(size_t index, size_t bytes);
  void set_sampler(size_t index, const Sampler& sampler);

  /// For a kernel whose first parameters are the same.
  void take_arguments_of(const Kernel& other);
  /// What set_local() was given.
  [[nodiscard]] size_t local_argument(size_t index) const;

  [[nodiscard]] size_t largest_group() const;
  /// Its reqd_work_group_size; empty if it has none.
  [[nodiscard]] Shape required_group() const;
  /// The local memory that it needs with its present arguments.
  [[nodiscard]] size_t local_bytes() const;

  /// All but what only the build log tells.
  [[nodiscard]] Resources resources(const Quirks& quirks) const;

  /// Returns the seconds that the device took. `on_start` is called once the kernel runs.
  double launch(const NdRange& range, const std::function<void()>& on_start = nullptr);

  [[nodiscard]] Handle& handle() const { return *handle_; }

 private:
  std::shared_ptr<Handle> handle_;
};

}  // namespace clrun
