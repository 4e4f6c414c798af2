#pragma once

#include "job/data/initialise.hpp"
#include "worker/parent/timing_lock.hpp"
#include "worker/launch/session.hpp"

namespace clrun {

class Expectation;
struct Nudge;

/// One case on one device: what every part of running it needs.
struct Context {
  const Request& request;
  const Job& job;
  const Constants& params;
  Session& session;
  Timeline& timeline;
  TimingLock& lock;
  Expectation* reference = nullptr;  ///< The job's, if it has one.
  Expectation* rival = nullptr;      ///< What --against names.
  const Nudge* nudge = nullptr;      ///< Set if this is a run of a reference on changed inputs.
  IntegerRanges integers = {};       ///< Under --edges.
};

}  // namespace clrun
