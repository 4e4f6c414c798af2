#pragma once

#include "expr/lower/lowering.hpp"

namespace clrun {

/// Whether a call is of sum, product, count, any or all, or of min or max over a range or a buffer.
bool is_reduction_call(const Syntax& call);
Lanes lower_reduction(Lowering& lowering, const Syntax& syntax);

/// Its ranges become one, since it sorts all terms together: nth(4, r in 0..3, c in 0..3, x[r, c]) runs over
/// p in 0..9, with r = p / 3 and c = p % 3.
Lanes lower_nth(Lowering& lowering, const Syntax& syntax);

}  // namespace clrun
