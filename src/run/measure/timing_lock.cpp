#include "run/measure/timing_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

namespace clrun {

TimingLock::TimingLock(const DeviceInfo& device, bool timed, Timeline& timeline) : timeline_(timeline) {
  // One file for each device of this host, which the workers of every clrun of this user agree on.
  const std::string path =
      fmt::format("/tmp/clrun-{}-{}.lock", getuid(), device.is_cpu() ? "cpu" : std::to_string(device.index));
  if (timed) file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
}

void TimingLock::before_using_device() {
  if (held_ == 0) hold(LOCK_SH);
}

void TimingLock::before_timing() { hold(LOCK_EX); }

void TimingLock::hold(int mode) {
  if (!file_) return;
  timeline_.begin(Work::wait, "for its turn");
  while (flock(file_.get(), mode) != 0 && errno == EINTR) {
  }
  held_ = mode;
}

}  // namespace clrun
