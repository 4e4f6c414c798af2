#include "worker/parent/timing_lock.hpp"

namespace clrun {

TimingLock::TimingLock(const DeviceInfo& device, bool timed, Timeline& timeline) : timeline_(timeline) {
  if (timed) lock_.emplace(device.is_cpu() ? "cpu" : std::to_string(device.index));
}

void TimingLock::before_using_device() {
  if (!lock_ || std::exchange(is_held_, true)) return;
  timeline_.begin(Work::wait, "for its turn");
  lock_->hold_shared();
}

void TimingLock::before_timing() {
  if (!lock_) return;
  is_held_ = true;
  timeline_.begin(Work::wait, "for its turn");
  lock_->hold_alone();
}

}  // namespace clrun
