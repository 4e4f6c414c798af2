#pragma once

#include <map>

#include "run/case/arguments.hpp"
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

/// Builds and launches the kernels of one run of a case.
class Launcher {
 public:
  Launcher(const Context& context, Buffers& buffers) : context_(context), buffers_(buffers) {}

  std::shared_ptr<UserProgram> build(const BuildSpec& spec, const Constants& constants);

  /// Returns the launch's entry in `launches`. With `inspect_guards`, a write outside a buffer fails the case.
  const LaunchResult& launch(const step::Launch& launch, const Scope& scope, bool inspect_guards);

  /// The program for each spec and its defines. Sources are read only for what is not here.
  using Built = std::map<std::pair<const BuildSpec*, std::string>, std::shared_ptr<UserProgram>>;
  Built built;
  /// One for each launch of the job, in the order in which they first ran.
  std::vector<LaunchResult> launches;
  /// Those that have been built for this run, and every file that they may have read or failed on.
  std::vector<std::shared_ptr<UserProgram>> programs;
  Strings files;
  std::string latest_kernel;  ///< That was to be launched, whether or not that succeeded.
  /// An argument that is allowed, but is the likely cause if the case fails. Empty if there is none.
  std::string suspicion;

 private:
  const Memory& hand_over(const TakenBuffer& argument, Kernel& kernel);
  std::optional<std::string> overrun_among(const std::vector<TakenBuffer>& taken);

  const Context& context_;
  Buffers& buffers_;

  std::map<const step::Launch*, size_t> entries_;
};

/// The loop variables among a scope's constants, as "t = 3".
std::string loop_variables_text(const Context& context, const Scope& scope);

}  // namespace clrun
