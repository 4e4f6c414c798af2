#pragma once

#include <map>
#include <set>
#include <string>

#include "core/platform/descriptor.hpp"

namespace clrun {

/// Notices when files are saved. It watches their folders, since many editors save by renaming a new file over the old.
class FileWatcher {
 public:
  FileWatcher();

  /// Returns the name by which changes to the file are reported.
  std::string watch(const std::string& path);

  /// The files in the watched folders that have been saved since the last call. Waits up to `seconds` for the first.
  std::set<std::string> changes(double seconds);

 private:
  Descriptor events_;
  std::map<int, std::string> folders_;
};

}  // namespace clrun
