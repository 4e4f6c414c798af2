#pragma once

#include "engine/options.hpp"
#include "engine/workers/pool.hpp"

namespace clrun {

/// --capture: runs the program, says on standard error what was kept of it, and ends as the program did.
int run_capture(const Options& options, Pool& pool);

}  // namespace clrun
