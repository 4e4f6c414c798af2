#include "core/platform/host_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace clrun {
namespace {

void hold(const Descriptor& file, int mode) {
  while (flock(file.get(), mode) != 0 && errno == EINTR) {
  }
}

}  // namespace

HostLock::HostLock(const std::string& name)
    : file_(open(("/tmp/clrun-" + std::to_string(getuid()) + "-" + name + ".lock").c_str(),
                 O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)) {}

void HostLock::hold_shared() const { hold(file_, LOCK_SH); }
void HostLock::hold_alone() const { hold(file_, LOCK_EX); }

}  // namespace clrun
