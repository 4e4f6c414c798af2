#pragma once

#include "engine/options.hpp"
#include "engine/workers/pool.hpp"

namespace clrun {

/// --init: the text of a job for a kernel, from its signature.
std::string draft_job(const Options& options, Pool& pool);

}  // namespace clrun
