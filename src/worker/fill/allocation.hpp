#pragma once

#include "core/base/location.hpp"
#include "expr/ir/contents.hpp"
#include "worker/device/memory.hpp"

namespace clrun {

/// Room on a device for one array, and where the true contents of that array are. It has no name: see Buffer.
///
///     on_host --upload()--> uploaded --note_write()--> written
///        ^---------------------'------- put() -----------'
class Allocation {
 public:
  enum class State {
    on_host,   ///< The device does not have what the host last put here, and may have no memory for it yet.
    uploaded,  ///< It has, and no launch has been allowed to change that.
    written,   ///< One has, so only the device knows the contents.
  };

  /// Failures to allocate are blamed on `location`.
  Allocation(Device& device, Layout array_layout, const Placement& array_placement, Location location, bool guards);

  /// Null `contents` stand for poison.
  void put(ContentsPtr contents);
  void upload(Marker marker);
  /// Gives the device again what was last put here.
  void fill(Marker marker);
  void note_write();
  /// Makes a 1-D image one that lies in a buffer, or one that does not. It keeps its contents.
  void lay_in_buffer(bool lies_in_buffer);

  [[nodiscard]] State state() const { return state_; }
  /// What was last put here.
  [[nodiscard]] const ContentsPtr& initial() const { return initial_; }
  /// One element of the poison, if that is what was last uploaded.
  [[nodiscard]] const std::optional<Array>& poison() const { return poison_; }
  [[nodiscard]] bool has_memory() const { return memory_ != nullptr; }
  [[nodiscard]] Memory& memory() const;
  /// More memory of the same kind, for a copy. It has no guard zones.
  [[nodiscard]] std::unique_ptr<Memory> allocate_spare() const { return allocate(false); }

  const Layout layout;
  Placement placement;
  size_t number = 0;  ///< The same in each run of a case.

 private:
  [[nodiscard]] std::unique_ptr<Memory> allocate(bool guards) const;

  Device& device_;
  Location location_;
  bool guards_;
  State state_ = State::on_host;
  ContentsPtr initial_;
  std::optional<Array> poison_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace clrun
