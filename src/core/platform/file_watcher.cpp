#include "core/platform/file_watcher.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

namespace clrun {

FileWatcher::FileWatcher() : events_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
  require_success(static_cast<bool>(events_), "watch files");
}

std::string FileWatcher::watch(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  const int number = inotify_add_watch(events_.get(), real.parent_path().c_str(), IN_CLOSE_WRITE | IN_MOVED_TO);
  if (number >= 0) folders_[number] = real.parent_path();
  return real;
}

std::set<std::string> FileWatcher::changes(double seconds) {
  // One save can be several events in quick succession.
  constexpr int settling_milliseconds = 2;
  std::set<std::string> changed;
  pollfd ready{events_.get(), POLLIN, 0};
  for (int rounds = 0;
       rounds < 50 && poll(&ready, 1, rounds == 0 ? static_cast<int>(1000 * seconds) : settling_milliseconds) > 0;
       ++rounds) {
    alignas(inotify_event) std::array<char, 1 << 14> bytes{};
    const ssize_t size = read(events_.get(), bytes.data(), bytes.size());
    for (const char* at = bytes.data(); at < bytes.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      if (event->len > 0) changed.insert(std::filesystem::path(folders_[event->wd]) / event->name);
      at += sizeof(inotify_event) + event->len;
    }
  }
  return changed;
}

}  // namespace clrun
