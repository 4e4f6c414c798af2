#pragma once

#include "engine/engine.hpp"

namespace clrun {

/// Gives a Tuning for each job and kind of device, and the result of its best variant.
void run_tune(Engine& engine, const std::vector<LoadedJob>& jobs);

}  // namespace clrun
