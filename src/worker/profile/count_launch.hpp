#pragma once

#include "worker/trace/traced_launch.hpp"
#include "worker/warps/requests.hpp"

namespace clrun {

/// What a traced copy has counted in one launch, scaled up to all of it.
struct LaunchCounts {
  std::map<RequestKind, RequestCounts> requests;
  uint64_t work = 0;       ///< Events, in the groups that have run.
  double group_share = 1;  ///< Of the groups, those that have run.
  double event_share = 1;  ///< Of their events, those that were looked at in warps.
  bool is_cut_short = false;
};

/// Those that stand for all within a budget. Empty for all.
std::vector<uint64_t> groups_to_count(TracedLaunch& traced);

/// With `counts_all`, every group runs however long that takes.
LaunchCounts count_launch(TracedLaunch& traced, const GpuModel& model, bool counts_all);

}  // namespace clrun
