#pragma once

#include "core/protocol/device_info.hpp"
#include "job/job.hpp"
#include "source/mutants/fault.hpp"

namespace clrun {

struct FoundFaults {
  std::vector<SourceFault> faults;  ///< One may come several times.
  Strings warnings;
};

/// The faults that can be planted in what a job's launches can reach with these params. `kernels` are those that have
/// run, for the launches that name none.
FoundFaults find_faults(const Job& job, const Constants& params, const Strings& kernels, const DeviceInfo& device);

/// Equal for cases that have the same faults, and that can share their builds.
std::string programs_key(const Job& job, const Constants& params);

}  // namespace clrun
