#pragma once

#include "job/job.hpp"
#include "worker/device/program.hpp"

namespace clrun {

/// The ND-range of a launch, checked against the kernel and the device. `forced_local`, if not empty, replaces the
/// job's. A group that is chosen here has at most `most_items`.
NdRange range_for(const step::Launch& launch, const Scope& scope, const Kernel& kernel, const DeviceInfo& device,
                  const Shape& forced_local, uint64_t most_items);

}  // namespace clrun
