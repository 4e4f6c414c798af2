#pragma once

#include "worker/build/builder.hpp"
#include "worker/launch/setup.hpp"

namespace clrun {

/// The kernels of a job's program, with what each parameter's type stands for.
std::vector<Signature> describe_program(const Setup& setup);

}  // namespace clrun
