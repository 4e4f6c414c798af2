#pragma once

#include "expr/plan/stage.hpp"

namespace clrun {

/// Nothing if OpenBLAS is not installed.
std::optional<Array> multiply_with_blas(const stage::MatrixProduct& product);

}  // namespace clrun
