#pragma once

#include "check/allowance/noise.hpp"

namespace clrun {

/// An error, relative to the value of `node`, that is allowed whatever the data is: that of its last operations. Most
/// values of a right kernel are that close, and need no runs. It is 0 where the arithmetic may be exact. It follows the
/// rules of Noise, but for the errors that depend on the data, and is at most about what the runs would allow.
double least_allowance(Graph& graph, KernelModel& model, Ref node);

}  // namespace clrun
