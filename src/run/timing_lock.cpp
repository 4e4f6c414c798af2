#include "run/timing_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

namespace clrun {

TimingLock::TimingLock(const std::string& path, Stages& stages)
    : file_(path.empty() ? -1 : open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600)), stages_(stages) {}

void TimingLock::before_using_device() {
  if (held_ == 0) hold(LOCK_SH);
}

void TimingLock::before_timing() { hold(LOCK_EX); }

void TimingLock::hold(int mode) {
  if (!file_) return;
  stages_.begin(Work::wait, "for its turn");
  while (flock(file_.get(), mode) != 0 && errno == EINTR) {
  }
  held_ = mode;
}

}  // namespace clrun
