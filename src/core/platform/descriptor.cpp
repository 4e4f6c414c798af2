#include "core/platform/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <system_error>

namespace clrun {
namespace {

/// Calls a system call that may move fewer bytes than it is asked to, until all have moved.
template <class Move>
bool move_all(size_t size, const Move& move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    done += moved > 0 ? static_cast<size_t>(moved) : 0;
  }
  return true;
}

}  // namespace

void require_success(bool succeeded, const char* doing) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), std::string("cannot ") + doing);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::inherited(int number) {
  fcntl(number, F_SETFD, FD_CLOEXEC);
  return Descriptor(number);
}

Descriptor open_folder(const std::string& path) {
  Descriptor folder(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  require_success(static_cast<bool>(folder), "open a folder");
  return folder;
}

Ends open_pipe() {
  std::array<int, 2> ends{};
  require_success(pipe2(ends.data(), O_CLOEXEC) == 0, "open a pipe");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::string_view read_waiting(Descriptor& pipe, std::span<char> room) {
  const ssize_t size = read(pipe.get(), room.data(), room.size());
  if (size == 0) pipe = Descriptor();
  return {room.data(), size > 0 ? static_cast<size_t>(size) : 0};
}

Ends open_socket() {
  std::array<int, 2> ends{};
  require_success(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "open a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool send_bytes(const Descriptor& socket, std::string_view bytes) {
  return move_all(bytes.size(),
                  [&](size_t done) { return send(socket.get(), &bytes[done], bytes.size() - done, MSG_NOSIGNAL); });
}

bool receive_bytes(const Descriptor& socket, std::span<char> room) {
  return move_all(room.size(), [&](size_t done) { return recv(socket.get(), &room[done], room.size() - done, 0); });
}

std::optional<std::vector<bool>> await_readable(std::span<const int> numbers, double seconds) {
  std::vector<pollfd> watched;
  for (const int number : numbers) watched.push_back({number, POLLIN, 0});
  const timespec patience{static_cast<time_t>(seconds), static_cast<long>(1e9 * std::fmod(seconds, 1))};
  if (ppoll(watched.data(), watched.size(), &patience, nullptr) < 0) return std::nullopt;
  std::vector<bool> readable;
  for (const pollfd& each : watched) readable.push_back(each.revents != 0);
  return readable;
}

}  // namespace clrun
