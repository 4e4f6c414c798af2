#pragma once

#include "engine/engine.hpp"

namespace clrun {

/// Runs each case of the jobs once on each device.
void run_suite(Engine& engine, const std::vector<LoadedJob>& jobs);

/// --dry-run: looks each case over, and runs none.
void list_cases(Engine& engine, const std::vector<LoadedJob>& jobs);

}  // namespace clrun
