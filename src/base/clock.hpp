#pragma once

#include <ctime>

namespace clrun {

/// Seconds on a steady clock that all processes of a machine share.
inline double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

}  // namespace clrun
