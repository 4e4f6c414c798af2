#include "core/platform/file_watcher.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/platform/event_loop.hpp"

namespace clrun {
namespace {

std::string folder_with(const std::string& file) { return std::filesystem::path(file).parent_path().generic_string(); }

std::string file_in(const std::string& folder, const std::filesystem::path& name) {
  return (folder / name).generic_string();
}

}  // namespace

FileWatcher::~FileWatcher() {
  for (const auto& [path, folder] : folders_) close_handle(folder.handle);
}

void FileWatcher::start(const std::string& path, Folder& folder) {
  const auto on_event = [](uv_fs_event_t* handle, const char* name, int /*events*/, int /*status*/) {
    FileWatcher& watcher = *static_cast<FileWatcher*>(handle->data);
    auto& [where, own] =
        *std::ranges::find(watcher.folders_, handle, [](const auto& each) { return each.second.handle; });
    // What happens to the folder itself comes under its own name.
    own.is_lost |= name == nullptr || std::filesystem::path(where).filename() == name;
    if (name != nullptr) watcher.changed_.insert(file_in(where, name));
    ++watcher.events_;
  };
  if (folder.handle == nullptr) uv_fs_event_init(event_loop(), folder.handle = new uv_fs_event_t);
  folder.handle->data = this;
  uv_fs_event_stop(folder.handle);
  folder.is_lost = uv_fs_event_start(folder.handle, on_event, path.c_str(), 0) != 0;
}

void FileWatcher::add(const std::string& file) {
  Folder& folder = folders_[folder_with(file)];
  if (folder.handle == nullptr) start(folder_with(file), folder);
  folder.files.insert(file);
}

std::string FileWatcher::watch(const std::string& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path);
  std::string real = local_disk().real_path(path);
  const std::string own = file_in(local_disk().real_path(whole.parent_path().string()), whole.filename());
  add(real);
  if (own != real) {
    add(own);
    targets_[own] = real;
  }
  return real;
}

bool FileWatcher::is_gone(const std::string& file) const {
  const auto folder = folders_.find(folder_with(file));
  return folder != folders_.end() && folder->second.files.contains(file) && !local_disk().facts_of(file).is_file;
}

std::set<std::string> FileWatcher::changes(double seconds) {
  // One save is several events in quick succession.
  constexpr double settling_seconds = 0.005;
  constexpr int most_rounds = 50;
  for (auto& [path, folder] : folders_) {
    if (!folder.is_lost) continue;
    start(path, folder);
    if (!folder.is_lost) changed_.insert(folder.files.begin(), folder.files.end());
  }
  if (!run_until([&] { return !changed_.empty(); }, seconds)) return {};
  for (int round = 0; round < most_rounds; ++round) {
    if (!run_until([this, seen = events_] { return events_ > seen; }, settling_seconds)) break;
  }
  // An editor may remove a file before it writes the new one.
  constexpr double seconds_to_come_back = 0.25;
  run_until([&] { return std::ranges::none_of(changed_, [&](const std::string& path) { return is_gone(path); }); },
            seconds_to_come_back);
  // An empty file is one that an editor has yet to write, and an event may be of no change.
  std::erase_if(changed_, [&](const std::string& path) {
    const FileFacts facts = local_disk().facts_of(path);
    const bool was_seen = seen_.contains(path);
    return (std::exchange(seen_[path], facts) == facts && was_seen) || (facts.size == 0 && !is_gone(path));
  });
  for (const auto& [link, target] : targets_) {
    if (changed_.contains(link)) changed_.insert(target);
  }
  return std::exchange(changed_, {});
}

}  // namespace clrun
