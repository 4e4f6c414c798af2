#pragma once

#include "run/case/taken_buffer.hpp"
#include "run/program/user_program.hpp"

namespace clrun {

/// What binding a kernel's arguments needs to know.
struct Call {
  const Job& job;
  const step::Launch& launch;
  const Signature& signature;
  UserProgram& program;
  const DeviceInfo& device;
};

/// Checks each argument against its parameter and gives it to the kernel. Buffers are only checked, and returned, so
/// that no data moves for a launch that is refused.
std::vector<TakenBuffer> bind_arguments(const Call& call, Kernel& kernel, Buffers& buffers, const Scope& scope);

}  // namespace clrun
