#pragma once

#include <atomic>

namespace clrun {

/// Thrown out of a wait or a long computation once the user has asked to stop, so that workers are killed and reports
/// written on the way out.
struct Interrupted {};

/// Whoever hears the user's wish sets this. A signal handler may.
inline std::atomic<bool> stop_is_wanted = false;

inline void throw_if_interrupted() {
  if (stop_is_wanted) throw Interrupted{};
}

}  // namespace clrun
