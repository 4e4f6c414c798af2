#pragma once

#include <chrono>

namespace clrun {

/// Seconds on a steady clock that all processes of a machine share.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace clrun
