#pragma once

#include "expr/lower/arithmetic.hpp"

namespace clrun {

/// One of OpenCL's functions that takes a vector whole, and not lane by lane.
struct VectorFunction {
  std::string_view name;
  size_t arity;
  Lanes (*call)(Arithmetic& math, const std::vector<Lanes>& args);
};

std::span<const VectorFunction> vector_functions();

/// The number of lanes of an operation on `operands`. A scalar goes with every lane; other mixtures are refused.
size_t common_width(const std::vector<Lanes>& operands);

}  // namespace clrun
