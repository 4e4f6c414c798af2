#pragma once

#include "job/source/source.hpp"

namespace clrun {

/// Reads the module of a program, and fits the values of its "constants" to the types that they have there.
Source read_spirv(const BuildSpec& program, const Scope& scope);

}  // namespace clrun
