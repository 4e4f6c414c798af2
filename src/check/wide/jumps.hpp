#pragma once

#include "check/wide/inquiry.hpp"

namespace clrun::wide {

/// Arithmetic in float has put some values of the run in double off by `offsets`. That is no loss of accuracy if it
/// has only taken a decision the other way. This gives the indices of those for which disturbed runs do not show that.
std::vector<size_t> unexplained_by_jumps(Inquiry& inquiry, const Values& in_double, const std::vector<double>& offsets);

}  // namespace clrun::wide
