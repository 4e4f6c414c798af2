#pragma once

#include "expr/ir/graph.hpp"

namespace clrun {

/// Whether a sum is over a window that slides, so that neighbouring elements read the same values at other turns:
///
///     sum(k in c - 63..c + 1, x[k])      sum(k in 0..9, w[k] * x[c + k])      but not sum(k in 0..64, x[64 * c + k])
///
/// A kernel may share work between such elements, by a running sum or a Winograd transform. Each then has rounding
/// errors from outside its own window.
bool has_sliding_window(Ref sum);

}  // namespace clrun
