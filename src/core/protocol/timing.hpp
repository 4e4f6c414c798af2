#pragma once

#include "core/protocol/case_outcome.hpp"

namespace clrun {

/// Summarises at least one measurement.
Timing timing_of(std::vector<double> seconds);

/// How far the median may be from the true one, relative to itself: one standard error.
double uncertainty_of(const Timing& timing);

}  // namespace clrun
