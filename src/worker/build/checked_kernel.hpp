#pragma once

#include "source/checked/checked_copy.hpp"
#include "worker/device/program.hpp"

namespace clrun {

/// The checked copy of one kernel, for a device. If there can be none, an Error says why.
struct CheckedKernel {
  /// `source` must outlive this.
  CheckedKernel(Device& device, const Source& source, const std::string& kernel, const std::string& options,
                const checked::CopyOptions& copy_options, bool uses_cache);

  void build(Device& device, const std::string& options, bool uses_cache);

  ReadProgram read;
  checked::Copy copy;
  std::unique_ptr<Program> program;
};

}  // namespace clrun
