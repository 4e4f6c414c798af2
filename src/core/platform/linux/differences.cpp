#include "core/platform/posix/differences.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace clrun {

std::string path_of(const Descriptor& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

std::string path_for_others(const Descriptor& file) {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file.get());
}

Descriptor with_steady_number(Descriptor file) {
  constexpr int beyond_the_usual = 200;
  Descriptor moved(fcntl(file.get(), F_DUPFD_CLOEXEC, beyond_the_usual));
  return moved ? std::move(moved) : std::move(file);
}

Descriptor nameless_file() { return Descriptor(memfd_create("clrun", MFD_CLOEXEC)); }

Ends private_pipe() {
  std::array<int, 2> ends{};
  require_success(pipe2(ends.data(), O_CLOEXEC) == 0, "open a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Ends private_sockets() {
  std::array<int, 2> ends{};
  require_success(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "open a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

const int private_receipt = MSG_CMSG_CLOEXEC;
const int without_opening = O_PATH;

Descriptor unnamed_file_in(const std::string& folder, mode_t mode) {
  return Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
}

int64_t nanoseconds_of_change(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::string name_of_signal(int signal) {
  const char* name = sigabbrev_np(signal);
  return name == nullptr ? "" : name;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void adopt_orphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

}  // namespace clrun
