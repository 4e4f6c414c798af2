#pragma once

#include "expr/lower/lowering.hpp"

namespace clrun {

/// loop(starts; condition; updates; result). A variable has the widest type that it is ever given: in
/// loop(s = 0; ...; s = s + x[k]; s) it is a float from the start.
Lanes lower_loop(Lowering& lowering, const Syntax& syntax);

}  // namespace clrun
