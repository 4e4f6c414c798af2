#pragma once

#include "worker/profile/occupancy.hpp"
#include "worker/profile/tally.hpp"

namespace clrun {

/// How a kernel is launched, beside what its lines do.
struct LaunchFacts {
  uint64_t group_size = 0;
  uint64_t groups = 0;
  uint64_t compute_units = 0;  ///< 0 unless the device is a GPU.
  Resources resources;
  Occupancy occupancy;
};

/// At most three, the costliest first. They are ranked by a rough count of the cycles that each wastes, which is never
/// shown.
std::vector<Bottleneck> bottlenecks_in(const Tally& tally, const LaunchFacts& launch, const GpuModel& model);

}  // namespace clrun
