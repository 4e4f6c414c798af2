#include "protocol/channel.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.hpp"

namespace clrun {
namespace {

constexpr uint64_t longest_message = uint64_t{1} << 32;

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

bool receive_bytes(int descriptor, char* to, size_t size) {
  return move_all(size, [&](size_t done) { return recv(descriptor, to + done, size - done, 0); });
}

}  // namespace

bool send_message(int descriptor, std::string_view message) {
  const uint64_t size = message.size();
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  return move_all(framed.size(),
                  [&](size_t done) { return send(descriptor, &framed[done], framed.size() - done, MSG_NOSIGNAL); });
}

std::optional<std::string> receive_message(int descriptor) {
  uint64_t size = 0;
  if (!receive_bytes(descriptor, reinterpret_cast<char*>(&size), sizeof size) || size > longest_message)
    return std::nullopt;
  std::string message(size, '\0');
  return receive_bytes(descriptor, message.data(), size) ? std::optional(std::move(message)) : std::nullopt;
}

void Note::set(std::string_view text) { text_[text.copy(text_.data(), text_.size() - 1)] = '\0'; }

std::string Note::get() const { return {text_.data(), strnlen(text_.data(), text_.size())}; }

std::shared_ptr<Activity> map_activity(int descriptor) {
  void* memory = ftruncate(descriptor, sizeof(Activity)) == 0
                     ? mmap(nullptr, sizeof(Activity), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) raise(Status::error, "cannot share memory with a worker: {}", std::strerror(errno));
  return {static_cast<Activity*>(memory), [](Activity* activity) { munmap(activity, sizeof(Activity)); }};
}

}  // namespace clrun
