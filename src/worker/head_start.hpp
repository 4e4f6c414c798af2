#pragma once

#include "worker/checks/checked_run.hpp"
#include "worker/sanitize/sanitizer.hpp"

namespace clrun {

/// Has the driver build while the worker does other work. All of it is a guess at what the case is going to need. The
/// case does whatever is missing, and meets any error itself.
class HeadStart {
 public:
  /// Starts to build the program of the first launch, and its checked copy.
  HeadStart(const Setup& setup, const Request& request, Sanitizer& sanitizer);

  /// If the driver has to compile, sends the data and on a CPU computes costly references meanwhile.
  void use_wait(CheckedRun& run) const;

 private:
  void start(const step::Launch& launch, const Constants& constants, Sanitizer& sanitizer);

  const Setup& setup_;
  bool has_to_wait_ = false;
  bool may_fail_ = false;  ///< Clang has found an error, so the verdict is probably near.

  Strings buffers_;  ///< That the launch seems to take.
};

}  // namespace clrun
