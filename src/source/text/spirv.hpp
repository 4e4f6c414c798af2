#pragma once

#include "source/text/source.hpp"

namespace clrun {

/// Reads a binary, or a SPIR-V module with the values of its "constants" fitted to the types that they have there.
Source read_compiled(const BuildSpec& program, const Scope& scope);

/// At program scope.
bool spirv_has_variables(std::string_view module);

/// An integer counts as unsigned.
Scalar spirv_constant_type(std::string_view module, uint32_t id);

}  // namespace clrun
