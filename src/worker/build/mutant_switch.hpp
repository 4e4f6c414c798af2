#pragma once

#include "worker/device/kernel.hpp"

// Many mutants share one build, and a launch says which is meant. That must reach every function of a program without a
// change to any signature, and OpenCL 1.2 has no variables at program scope. So it travels in the global offset in the
// third dimension, and macros hide it from the user's code.

namespace clrun {

/// Lines to go before a program's.
std::string mutant_switch_preamble();

NdRange with_choice(NdRange range, size_t choice);

}  // namespace clrun
