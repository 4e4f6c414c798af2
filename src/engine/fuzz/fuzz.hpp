#pragma once

#include "engine/engine.hpp"

namespace clrun {

/// Gives one result for each job and device: the sum of its trials, or the smallest that fails.
void run_fuzz(Engine& engine, const std::vector<LoadedJob>& jobs);

}  // namespace clrun
