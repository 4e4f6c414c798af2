#pragma once

#include <optional>

#include "core/platform/descriptor.hpp"
#include "core/protocol/worker_link.hpp"
#include "engine/workers/caller.hpp"

namespace clrun {

/// Answers one worker's calls for the user's files.
class DiskServer {
 public:
  /// `caller` is null for a command line.
  explicit DiskServer(Caller* caller) : caller_(caller) {}

  void answer(const DiskCall& call, const Descriptor& channel);
  /// Drops a file that the worker has left half-written.
  void end_case() { draft_.reset(); }

 private:
  Caller* caller_;
  std::optional<Draft> draft_;
};

}  // namespace clrun
