#pragma once

#include "expr/lower/lowering.hpp"

namespace clrun {

/// A call of any name: the job's own function, a form of the language such as sum or len, a function of the prelude, or
/// one of OpenCL's. They hide each other in that order.
Value lower_call(Lowering& lowering, const Syntax& syntax);

}  // namespace clrun
