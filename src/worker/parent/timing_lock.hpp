#pragma once

#include <optional>

#include "core/platform/host_lock.hpp"
#include "worker/parent/timeline.hpp"

namespace clrun {

/// Keeps other workers quiet while one is timing. They share the lock while they do what could disturb a measurement:
/// on a CPU anything, on another device only what uses it. For a case that is not timed, it does nothing.
class TimingLock {
 public:
  TimingLock(const DeviceInfo& device, bool timed, Timeline& timeline);

  void before_using_device();
  void before_timing();

 private:
  std::optional<HostLock> lock_;
  Timeline& timeline_;
  bool is_held_ = false;
};

}  // namespace clrun
