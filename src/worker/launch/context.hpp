#pragma once

#include "job/data/initialise.hpp"
#include "worker/launch/session.hpp"
#include "worker/parent/timing_lock.hpp"

namespace clrun {

class CaseReference;
struct Perturbation;

/// One case on one device: what every part of running it needs.
struct Context {
  const Request& request;
  const Job& job;
  const Constants& params;
  Session& session;
  Timeline& timeline;
  TimingLock& lock;
  CaseReference* reference = nullptr;          ///< The job's, if it has one.
  CaseReference* against = nullptr;            ///< What --against names.
  const Perturbation* perturbation = nullptr;  ///< Set if this is a run of a reference on changed inputs.
  IntegerRanges integers = {};                 ///< Under --edges.
};

}  // namespace clrun
