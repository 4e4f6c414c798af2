#pragma once

#include "run/measure/timing_lock.hpp"
#include "run/session.hpp"

namespace clrun {

/// One case on one device: what every part of running it needs.
struct Context {
  const Request& request;
  const Job& job;
  const Constants& params;
  Session& session;
  Timeline& timeline;
  TimingLock& lock;
};

}  // namespace clrun
