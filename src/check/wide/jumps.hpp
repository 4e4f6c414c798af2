#pragma once

#include "check/wide/inquiry.hpp"

namespace clrun::wide {

/// Arithmetic in float has put some values of the run in double off by `offsets`. That is no loss of accuracy if it
/// has only taken a decision the other way. This gives the indices of those for which disturbed runs do not show that.
std::vector<size_t> unexplained_by_jumps(Inquiry& inquiry, const Values& in_double, const std::vector<double>& offsets);

/// How many runs with noise may explain none of some values before more are useless. Each run takes a value across its
/// jump by even chance, so a few values need many.
inline int patience_with(size_t values) { return values <= 8 ? 14 : 2; }

}  // namespace clrun::wide
