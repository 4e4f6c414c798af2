#pragma once

#include "engine/options.hpp"

namespace clrun {

/// The job files that a command line means, in a stable order. Finding none is refused.
Strings find_jobs(const Options& options);

}  // namespace clrun
