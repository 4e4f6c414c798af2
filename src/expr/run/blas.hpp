#pragma once

#include "expr/plan/stage.hpp"

namespace clrun {

/// False if OpenBLAS is not installed.
bool multiply_with_blas(const stage::MatrixProduct& product, const Array& result);

}  // namespace clrun
