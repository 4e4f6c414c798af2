#pragma once

#include "job/job.hpp"
#include "worker/device/program.hpp"

namespace clrun {

/// The ND-range of a launch, checked against the kernel and the device. `forced_local`, if not empty, replaces the
/// job's.
NdRange range_for(const step::Launch& launch, const Scope& scope, const Kernel& kernel, const DeviceInfo& device,
                  const Shape& forced_local);

}  // namespace clrun
