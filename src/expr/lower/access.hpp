#pragma once

#include "expr/lower/lowering.hpp"

// Reaching into buffers. What is reached stays a Place for as long as it can, so that only what is used is loaded.
namespace clrun {

/// How many of the subscripts that follow a buffer's name pick its element. One more picks a lane: x[i][c].
size_t element_subscripts(const Layout& layout, size_t given);

/// x[r, c], or a subscript of an array or a vector in an element.
Value lower_subscript(Lowering& lowering, const Syntax& syntax);
/// after.x, a field of a struct, or lanes such as v.xy
Value lower_member(Lowering& lowering, const Syntax& syntax);
/// len(x), len(x, 0), stride(x, 0) or byte_stride(x, 0)
Lanes lower_measure(Lowering& lowering, const Syntax& syntax);

}  // namespace clrun
