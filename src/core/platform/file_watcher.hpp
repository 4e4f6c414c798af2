#pragma once

#include <map>
#include <set>
#include <string>

#include "core/platform/disk.hpp"

struct uv_fs_event_s;

namespace clrun {

/// Notices when files are saved. It watches their folders, since many editors save by renaming a new file over the old.
class FileWatcher {
 public:
  FileWatcher() = default;
  FileWatcher(const FileWatcher&) = delete;
  FileWatcher& operator=(const FileWatcher&) = delete;
  ~FileWatcher();

  /// Returns the name by which changes to the file are reported.
  std::string watch(const std::string& path);
  /// The files in the watched folders that have been saved since the last call, and the watched files that have been
  /// removed. Waits up to `seconds` for the first.
  std::set<std::string> changes(double seconds);

 private:
  struct Folder {
    uv_fs_event_s* handle = nullptr;
    std::set<std::string> files;
    bool is_lost = false;  ///< It is not there, or may have been replaced.
  };

  void start(const std::string& path, Folder& folder);
  void add(const std::string& file);
  /// Whether it is watched by name, and not there.
  [[nodiscard]] bool is_gone(const std::string& file) const;

  std::map<std::string, Folder> folders_;
  std::map<std::string, FileFacts> seen_;
  std::map<std::string, std::string> targets_;  ///< Of links. To point one elsewhere counts as a change of that.
  std::set<std::string> changed_;
  size_t events_ = 0;
};

}  // namespace clrun
