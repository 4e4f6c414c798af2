#pragma once

#include "core/protocol/profile.hpp"
#include "worker/profile/count_launch.hpp"

namespace clrun {

/// The counts of launches of one kernel, by the lines of its source.
struct Tally {
  /// The accesses of a line to one buffer or array that are of one kind.
  struct Accesses {
    RequestCounts counts;
    uint64_t object_size = 0;
  };
  struct AccessKey {
    std::string object;
    tree::Space space;
    uint8_t event;  ///< A ClrunEventKind.

    auto operator<=>(const AccessKey&) const = default;  // NOLINT(*-use-nullptr): clang-tidy 14 misreads this
  };
  struct Steps {
    uint64_t items = 0;
    uint64_t warps = 0;
  };
  struct Line {
    ProfiledLine shown;
    size_t order = 0;
    std::map<size_t, Steps> statements;  ///< The regions that it has part of, by where they start.
    std::map<AccessKey, Accesses> accesses;
    // Instructions, roughly, that whole warps take.
    double instructions = 0;
    double idle_instructions = 0;  ///< The share of them that goes to idle lanes.
    uint64_t divisions = 0;
  };

  Tally() = default;
  Tally(const TracedLaunch& traced, const LaunchCounts& counts, const GpuModel& model);
  void add(const Tally& other);

  std::map<std::tuple<std::string, size_t, size_t>, Line> lines;  ///< By their places.
  FilePlace place;                                                ///< Of the kernel.
  uint64_t bytes = 0;                                             ///< See KernelProfile.
  uint64_t launches = 0;
};

}  // namespace clrun
