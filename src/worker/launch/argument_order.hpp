#pragma once

#include "worker/build/user_program.hpp"

// Which kernel a launch means, and which of its arguments goes with which parameter.
namespace clrun {

const Signature& choose_kernel(const step::Launch& launch, const UserProgram& program);

/// One argument for each parameter, in the kernel's order.
std::vector<Argument> arguments_in_order(const step::Launch& launch, const Signature& kernel, const Scope& scope);

}  // namespace clrun
