#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/parent/timeline.hpp"

namespace clrun {

/// A buffer as a kernel on a CPU sees it.
struct HostRegion {
  std::string name;
  std::span<const std::byte> bytes;
  size_t element_size;
};

/// During its life, a bad address leaves a note of the nearest buffer before it ends the process.
class CrashNote {
 public:
  CrashNote(Timeline& timeline, std::vector<HostRegion> regions);
  CrashNote(const CrashNote&) = delete;
  CrashNote& operator=(const CrashNote&) = delete;
  ~CrashNote();

  /// Safe in a signal handler.
  void write(uintptr_t address) const;

 private:
  Timeline& timeline_;
  std::vector<HostRegion> regions_;
};

}  // namespace clrun
