#pragma once

#include "expr/lower/arithmetic.hpp"

// OpenCL's functions and casts that go lane by lane, with the types that they take and give.
namespace clrun {

/// How many arguments the function of that name takes, if there is one.
std::optional<size_t> arity_of(std::string_view name);
Strings scalar_function_names();

Lane call_function(Arithmetic& math, std::string_view name, const Lanes& args);

/// The builtin that "min" or "max" means for these operands. It skips a NaN, unless that may be a kernel's result.
std::string_view ordering_for(std::string_view name, const Lanes& operands);

/// Whether a lane of a vector, as the third argument of select, picks the second: by its top bit.
Ref selects_second(Arithmetic& math, const Lane& mask);

}  // namespace clrun
