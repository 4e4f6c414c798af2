#pragma once

#include <string>

// A worker's temporary files. It may be killed at any moment, so it is its parent that removes them.
namespace clrun {

/// The parent's side. The folder is made only if the worker needs it, and goes when this is destroyed.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// NAME=value, for the worker's environment.
  [[nodiscard]] std::string variable() const;

  /// For this process's own use. Only this user can enter it.
  [[nodiscard]] std::string make() const;

 private:
  std::string path_;
};

/// The worker's side: a folder of that name which only this user can enter.
std::string scratch_folder(const std::string& name);

}  // namespace clrun
