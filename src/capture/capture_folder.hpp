#pragma once

#include "core/base/files.hpp"

namespace clrun {

/// The folder of a capture while that is made.
class CaptureFolder {
 public:
  /// A folder that holds anything but rules is refused.
  explicit CaptureFolder(const std::string& name);
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;
  /// Removes the spool, and the folder too if it is new and has got no job.
  ~CaptureFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string spool() const { return path_in(path_, ".spool"); }

 private:
  std::string path_;
  bool is_new_ = false;
};

}  // namespace clrun
