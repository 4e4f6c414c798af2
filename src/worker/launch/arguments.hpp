#pragma once

#include "worker/build/user_program.hpp"
#include "worker/launch/taken_buffer.hpp"
#include "worker/launch/widening.hpp"

namespace clrun {

/// What binding a kernel's arguments needs to know.
struct Call {
  const Job& job;
  const step::Launch& launch;
  const Signature& signature;
  UserProgram& program;
  const DeviceInfo& device;
  const Quirks& quirks;
  const Perturbation* perturbation;  ///< For the values, if it is set.
  const Widening* widening;          ///< Set if the kernel is a copy in double.
};

struct BoundArguments {
  std::vector<TakenBuffer> buffers;
  uint64_t digest = 0;  ///< Changes with any value, and with which buffer is passed where.
};

/// Checks each of the arguments, which are in order, against its parameter and gives it to the kernel. Buffers are only
/// checked, and returned, so that no data moves for a launch that is refused.
BoundArguments bind_arguments(const Call& call, const std::vector<Argument>& arguments, Kernel& kernel,
                              Buffers& buffers, const Scope& scope);

}  // namespace clrun
