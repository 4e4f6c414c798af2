#pragma once

#include <filesystem>

#include "core/platform/disk.hpp"

namespace clrun {

/// What local_disk() does alike on every system, for this folder alone.
class OwnDisk : public Disk {
 public:
  void replace(const std::string& path, FileParts parts) override {
    Draft draft(path);
    fill_draft(draft.file(), parts);
    draft.put_in_place();
  }

  void make_folder(const std::string& path) override { std::filesystem::create_directories(path); }
};

}  // namespace clrun
