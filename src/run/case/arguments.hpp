#pragma once

#include "run/buffers/buffers.hpp"
#include "run/program/user_program.hpp"

namespace clrun {

/// A buffer that a launch takes.
struct TakenBuffer {
  size_t index;
  Buffer* buffer;
  bool writes;
  std::string suspicion;  ///< What may well be wrong with it, if the case fails.
};

/// What binding a kernel's arguments needs to know.
struct Call {
  const Job& job;
  const step::Launch& launch;
  const Signature& signature;
  UserProgram& program;
  const DeviceInfo& device;
};

/// The signature of the kernel that a launch means.
const Signature& choose_kernel(const step::Launch& launch, const UserProgram& program);

/// Checks each argument against its parameter and gives it to the kernel. Buffers are only checked, and returned, so
/// that no data moves for a launch that is refused.
std::vector<TakenBuffer> bind_arguments(const Call& call, Kernel& kernel, Buffers& buffers, const Scope& scope);

}  // namespace clrun
