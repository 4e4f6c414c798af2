#pragma once

#include "engine/mpi/messages.hpp"
#include "engine/workers/local_executor.hpp"

namespace clrun {

/// One rank's worker and its device. Kernels run in the worker, so a crash does not end the rank.
class RankWorker {
 public:
  /// The ranks of a host take turns among the devices that `selector` matches.
  RankWorker(const World& world, const std::string& selector);

  void start(Request request);
  std::optional<Reply> wait(double seconds);

  /// Empty if this host has no such device.
  std::string device_name;

 private:
  LocalExecutor executor_;
  std::string selector_;
  std::string device_index_;
};

/// What every rank but the first does. It is sent the --device value and answers with its device's name; then it
/// answers requests, until an empty message comes.
void serve_coordinator(const World& world);

}  // namespace clrun
