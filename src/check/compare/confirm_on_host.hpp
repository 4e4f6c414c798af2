#pragma once

#include "check/compare/comparison.hpp"

namespace clrun {

/// Has the host evaluate some wrong values of a comparison again, with their runs, in a subject of its own. Throws a
/// Disagreement unless it finds the same sides, and finds them wrong too.
void confirm_on_host(const Comparison& comparison, std::span<const size_t> values, const PreparedCheck& on_host);

}  // namespace clrun
