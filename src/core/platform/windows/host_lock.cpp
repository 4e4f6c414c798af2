#include "core/platform/host_lock.hpp"

#include "core/platform/disk.hpp"
#include "core/platform/windows/handles.hpp"

namespace clrun {
namespace {

void hold(const Descriptor& file, DWORD mode) {
  OVERLAPPED first_byte{};
  UnlockFileEx(handle_of(file), 0, 1, 0, &first_byte);
  LockFileEx(handle_of(file), mode, 0, 1, 0, &first_byte);
}

}  // namespace

HostLock::HostLock(const std::string& name)
    : file_(open_handle(temporary_folder() + "/clrun-" + name + ".lock", GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS)) {}

void HostLock::hold_shared() const { hold(file_, 0); }
void HostLock::hold_alone() const { hold(file_, LOCKFILE_EXCLUSIVE_LOCK); }

}  // namespace clrun
