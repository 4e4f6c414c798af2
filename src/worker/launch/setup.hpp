#pragma once

#include "worker/build/builder.hpp"
#include "worker/fill/buffers.hpp"
#include "worker/launch/session.hpp"
#include "worker/launch/widening.hpp"
#include "worker/parent/timing_lock.hpp"

namespace clrun {

struct LaunchOptions {
  std::vector<size_t> local;  ///< Replaces the local size of every launch.
  DeviceLimits limits = {};
  bool must_fit = true;  ///< If not, the limits only bound a group size that is left to the driver.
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

  /// Set for a run in double, whose copies are made from programs on a device that may be another.
  const Widening* widening = nullptr;
  BuildCache* originals = nullptr;

  [[nodiscard]] Builder builder() const {
    return {job, build, originals != nullptr ? *originals : session.builds, timeline};
  }
  /// The same steps in double, on the device of `other`.
  [[nodiscard]] Setup in_double(const Widening& how, Session& other) const;
};

/// The job of a request, with its files on `disk`.
JobInput job_input_of(const Request& request, Disk& disk);
/// Those of its settings that no search has made.
Settings untuned_settings(const Request& request);

DeviceLimits limits_of(const Job& job, const CaseOptions& options);

/// Gives each step its part of a request.
Setup setup_for(const Request& request, const Job& job, const Constants& params, Session& session, Timeline& timeline,
                TimingLock& lock);

}  // namespace clrun
