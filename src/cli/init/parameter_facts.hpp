#pragma once

#include "job/job.hpp"
#include "protocol/device_info.hpp"
#include "protocol/signature.hpp"

namespace clrun {

/// For each parameter of a kernel, what only its source says: the fields of its struct, or what the kernel casts it to
/// if it points to void or to bytes. Without libclang, and for what a job cannot describe, there is nothing.
std::vector<std::optional<Type>> read_parameter_types(const Job& job, const Signature& kernel,
                                                      const DeviceInfo& device);

}  // namespace clrun
