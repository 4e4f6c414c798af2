#pragma once

#include "source/checked/checked_copy.hpp"
#include "worker/device/program.hpp"

namespace clrun {

/// The checked or the traced copy of one kernel, for a device. If there can be none, an Error says why.
struct CheckedKernel {
  CheckedKernel(const ReadProgram& original, const std::string& kernel, const checked::CopyOptions& options);

  void start_build(Device& device, const std::string& options, bool uses_cache);
  /// Sets `program`.
  void finish_build();

  const ReadProgram& read;
  checked::Copy copy;
  std::optional<PendingProgram> pending;
  std::unique_ptr<Program> program;
};

}  // namespace clrun
