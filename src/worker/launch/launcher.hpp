#pragma once

#include <map>

#include "worker/build/builder.hpp"
#include "worker/launch/arguments.hpp"
#include "worker/launch/data_flow.hpp"
#include "worker/launch/setup.hpp"

namespace clrun {

/// A launch whose buffers are on the device, and whose kernel has its arguments.
struct ReadyLaunch {
  UserProgram& program;
  const Signature& signature;
  const Kernel& kernel;
  const std::vector<Argument>& arguments;  ///< In the order of its parameters.
  const std::vector<TakenBuffer>& buffers;
  const NdRange& range;
  const step::Launch& step;
  uint64_t number;        ///< How often that step has been taken, with this time.
  std::string variables;  ///< Those of the loops that it is in, as "t = 3".
  bool is_last;           ///< No loop that it is in may take another turn.
};

/// Sees each launch before it runs. It must leave the buffers as they are, or return true if it has done the launch's
/// work.
using LaunchWatcher = std::function<bool(const ReadyLaunch&)>;

/// Launches the kernels of one run of a case.
class Launcher {
 public:
  Launcher(const Setup& setup, Buffers& buffers)
      : builder(setup.builder()), flow(setup.job, buffers), setup_(setup), buffers_(buffers) {}

  /// Returns the launch's entry in `launches`. With `inspect_guards`, a write outside a buffer fails the case.
  const LaunchResult& launch(const step::Launch& launch, const Scope& scope, bool inspect_guards, bool is_last = false);

  LaunchWatcher watcher;
  Builder builder;
  DataFlow flow;
  bool follows_flow = false;  ///< Only a run with checks needs that.
  /// Changes with the code and the arguments of any launch so far, if the job has kernels for its reference.
  uint64_t digest_of_kernels = 0;
  /// One for each launch of the job, in the order in which they first ran.
  std::vector<LaunchResult> launches;
  std::vector<std::pair<std::shared_ptr<UserProgram>, std::string>> launched;  ///< Each kernel once.
  std::vector<Argument> latest_arguments;  ///< Of the latest launch, in the order of its parameters.
  /// An argument that is allowed, but is the likely cause if the case fails. Empty if there is none.
  std::string suspicion;

 private:
  /// Puts the copy in double in the place of a program and the signature of its kernel.
  Kernel kernel_in_double(std::shared_ptr<UserProgram>& program, Signature& signature) const;
  const Memory& hand_over(const TakenBuffer& argument, Kernel& kernel);
  std::optional<std::string> overrun_among(const std::vector<TakenBuffer>& taken);

  const Setup& setup_;
  Buffers& buffers_;

  std::map<const step::Launch*, size_t> entries_;
};

/// The loop variables among a scope's constants, as "t = 3".
std::string loop_variables_text(const Constants& params, const Scope& scope);

}  // namespace clrun
