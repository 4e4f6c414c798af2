#pragma once

#include "check/tolerance/noise.hpp"

namespace clrun {

/// An error, relative to the value of `node`, that is allowed whatever the data is: that of its last operations. Most
/// values of a right kernel are that close, and need no runs. It is 0 where the arithmetic may be exact. It follows the
/// rules of Noise, but for the errors that depend on the data, and is at most about what the runs would allow.
double least_tolerance(Graph& graph, KernelModel& model, Ref node);

/// Where the terms of a sum cancel, its error is not small beside its value. For each long sum that `node` is made of
/// in the end, this is how far `node` moves if that sum alone is off by half its tolerance. The runs allow more than
/// that, and a right kernel is seldom off by as much.
///
///     relu(sum(k in 0..K, a[i, k] * b[k, j]) + c[j])       half of the sum's tolerance, or 0 where that is cut off
Refs sum_floors(Graph& graph, KernelModel& model, Ref node);

}  // namespace clrun
