#include "core/platform/file_watcher.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/platform/event_loop.hpp"

namespace clrun {

FileWatcher::~FileWatcher() {
  for (const auto& [handle, folder] : folders_) close_handle(handle);
}

std::string FileWatcher::watch(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  const std::string folder = real.parent_path();
  auto known = std::ranges::find_if(folders_, [&](const auto& each) { return each.second == folder; });
  if (known == folders_.end()) {
    known = folders_.emplace(new uv_fs_event_t, folder).first;
    uv_fs_event_init(event_loop(), known->first);
    known->first->data = this;
  }
  const auto on_event = [](uv_fs_event_t* handle, const char* name, int /*events*/, int /*status*/) {
    FileWatcher& watcher = *static_cast<FileWatcher*>(handle->data);
    if (name != nullptr) watcher.changed_.insert(std::filesystem::path(watcher.folders_[handle]) / name);
    ++watcher.events_;
  };
  // This does nothing if the folder is watched already, or is not there yet.
  uv_fs_event_start(known->first, on_event, folder.c_str(), 0);
  return real;
}

std::set<std::string> FileWatcher::changes(double seconds) {
  // One save is several events in quick succession.
  constexpr double settling_seconds = 0.005;
  constexpr int most_rounds = 50;
  if (!run_until([&] { return !changed_.empty(); }, seconds)) return {};
  for (int round = 0; round < most_rounds; ++round) {
    if (!run_until([this, seen = events_] { return events_ > seen; }, settling_seconds)) break;
  }
  std::error_code ignored;
  std::erase_if(changed_, [&](const std::string& path) { return !std::filesystem::exists(path, ignored); });
  return std::exchange(changed_, {});
}

}  // namespace clrun
