#pragma once

#include "worker/build/builder.hpp"
#include "worker/fill/buffers.hpp"
#include "worker/launch/session.hpp"
#include "worker/parent/timing_lock.hpp"

namespace clrun {

struct LaunchOptions {
  std::vector<size_t> local;  ///< Replaces the local size of every launch.
  bool guards = true;
  bool tells_resources = false;
  double running_timeout = 0;           ///< See Timeouts.
  std::optional<size_t> mutant_choice;  ///< In a program that holds several.
};

/// What it takes to run the steps of one case on one device, with no checks.
struct Setup {
  const Job& job;
  const Constants& params;
  Session& session;
  Timeline& timeline;
  TimingLock& lock;
  BuildOptions build;
  FillOptions fill;
  LaunchOptions launch;

  [[nodiscard]] Builder builder() const { return {job, build, session.builds, timeline}; }
};

/// Gives each step its part of a request.
Setup setup_for(const Request& request, const Job& job, const Constants& params, Session& session, Timeline& timeline,
                TimingLock& lock);

}  // namespace clrun
