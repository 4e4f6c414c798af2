#pragma once

#include "engine/runner.hpp"

namespace clrun {

struct Acceptance {
  Strings said;  ///< What has been accepted, and what could not be.
  bool has_changed_any = false;
};

/// Stores what the kernels now give in the jobs that `report` says differ from their stored results. It accepts
/// findings of the sanitizer only in a kernel that is as it was captured.
Acceptance accept_changes(const std::vector<LoadedJob>& jobs, const Report& report, const Options& options,
                          Runner& runner);

}  // namespace clrun
