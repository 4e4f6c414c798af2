#pragma once

#include "worker/launch/execution.hpp"

namespace clrun {

/// Runs the launches of a case that has passed again and again, and adds their timings to its result.
void bench(const Context& context, Execution& execution, Result& result);

}  // namespace clrun
