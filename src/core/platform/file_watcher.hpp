#pragma once

#include <map>
#include <set>
#include <string>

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
  /// The files in the watched folders that have been saved since the last call. Waits up to `seconds` for the first.
  std::set<std::string> changes(double seconds);

 private:
  std::map<uv_fs_event_s*, std::string> folders_;
  std::set<std::string> changed_;
  size_t events_ = 0;
};

}  // namespace clrun
