#pragma once

#include "capture/layer/driver.hpp"
#include "capture/spool/ledger.hpp"

namespace clrun::layer {

/// Where the time of a launch is to go.
struct Timer {
  spool::Times* times = nullptr;  ///< Null if it is not to be timed.
  bool is_sample = false;         ///< It may be lost.
};

/// For a kernel's launch after so many `earlier` ones.
Timer timer_for(spool::KernelTally& kernel, uint64_t earlier);

/// Adds the time of a command once it has ended.
void add_time_of(cl_event event, const Timer& timer);

void watch_times(cl_icd_dispatch& calls);

}  // namespace clrun::layer
