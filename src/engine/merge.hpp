#pragma once

#include "engine/engine.hpp"

namespace clrun {

/// Joins the reports of shards, and judges the jobs whose cases they had shared out.
void merge_reports(Engine& engine);

}  // namespace clrun
