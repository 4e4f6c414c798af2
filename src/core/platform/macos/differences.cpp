#include "core/platform/posix/differences.hpp"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/platform/disk.hpp"

namespace clrun {
namespace {

Ends kept_from_children(const std::array<int, 2>& ends) {
  for (const int number : ends) fcntl(number, F_SETFD, FD_CLOEXEC);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

// Apple's compiler runs in a service, which can reach a file only by its name.
std::string path_of(const Descriptor& file) {
  std::array<char, MAXPATHLEN> path{};
  fcntl(file.get(), F_GETPATH, path.data());
  return path.data();
}

std::string path_for_others(const Descriptor& file) { return path_of(file); }

Descriptor with_steady_number(Descriptor file) { return file; }

Descriptor nameless_file() {
  // A worker that is killed removes nothing itself.
  const char* scratch = std::getenv(scratch_variable);
  if (scratch != nullptr) make_private_folder(scratch);
  std::string path = (scratch != nullptr ? scratch : temporary_folder()) + "/clrun-XXXXXX";
  return Descriptor(mkostemp(path.data(), O_CLOEXEC), true);
}

Ends private_pipe() {
  std::array<int, 2> ends{};
  require_success(pipe(ends.data()) == 0, "open a pipe");
  return kept_from_children(ends);
}

Ends private_sockets() {
  std::array<int, 2> ends{};
  require_success(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "open a socket");
  return kept_from_children(ends);
}

const int private_receipt = 0;
const int without_opening = O_EVTONLY | O_NONBLOCK;

Descriptor unnamed_file_in(const std::string& /*folder*/, mode_t /*mode*/) { return Descriptor(); }

int64_t nanoseconds_of_change(const struct stat& status) {
  return status.st_mtimespec.tv_sec * 1'000'000'000 + status.st_mtimespec.tv_nsec;
}

std::string name_of_signal(int signal) {
  std::string name = signal < NSIG ? sys_signame[signal] : "";
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return name;
}

void end_with_parent() {
  std::thread([parent = getppid()] {
    while (getppid() == parent) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    kill(getpid(), SIGKILL);
  }).detach();
}

void adopt_orphans() {}

}  // namespace clrun
