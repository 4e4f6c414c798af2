#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "core/data/placement.hpp"
#include "core/data/poison.hpp"
#include "worker/device/device.hpp"

namespace clrun {

/// A write outside a buffer, as byte offsets from its start.
struct Overrun {
  int64_t first;
  int64_t last;
};

/// A buffer or an image on a device.
class Memory {
 public:
  /// Writes `count` elements, from the `first` on, to an address.
  using Producer = std::function<void(std::byte* to, size_t first, size_t count)>;

  /// Consecutive elements on the host. Before the memory next changes, drop all windows and call forget_reads().
  struct Window {
    std::shared_ptr<const std::byte> data;
    size_t first = 0;
    size_t count = 0;
  };

  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory();

  virtual void write(const Producer& produce) = 0;
  /// Fills it with poison, and returns one element of that as it reads back.
  virtual Array poison(Marker marker) = 0;
  /// At least the elements asked for.
  virtual Window read(size_t first, size_t count) = 0;
  /// Drops what has been read ahead.
  virtual void forget_reads() {}
  /// Takes the contents of memory of the same layout and placement.
  virtual void copy_from(Memory& other) = 0;

  /// Zeroes the first elements of a buffer whose elements take a multiple of 8 bytes.
  virtual void clear(size_t /*count*/) {}

  /// Starts reading the guard zones, so that those of many buffers can be under way at once.
  virtual void request_guards() {}
  /// After request_guards(): what was written to them.
  virtual std::optional<Overrun> overrun() { return std::nullopt; }
  /// Where a kernel on a CPU sees the elements; empty if that is not known.
  [[nodiscard]] virtual std::span<const std::byte> host_bytes() const { return {}; }

  struct Handle;
  [[nodiscard]] const Handle& handle() const { return *handle_; }

 protected:
  Memory();
  std::unique_ptr<Handle> handle_;
};

/// With `guards`, a buffer lies between two zones that show writes outside it. What exceeds a limit of the device is an
/// error that names the limit.
std::unique_ptr<Memory> allocate(Device& device, const Layout& layout, const Placement& placement, bool guards);

}  // namespace clrun
