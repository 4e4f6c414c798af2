#pragma once

#include "worker/build/user_program.hpp"
#include "worker/launch/taken_buffer.hpp"

namespace clrun {

/// Fails a launch, as a device with those limits would. Its arguments must have been set.
void require_within(const DeviceLimits& limits, const step::Launch& launch, const Signature& signature,
                    const UserProgram& program, const Quirks& quirks, const Kernel& kernel,
                    const std::vector<TakenBuffer>& taken, const NdRange& range);

}  // namespace clrun
