#pragma once

#include "capture/capture_settings.hpp"
#include "capture/job_writer.hpp"
#include "core/platform/foreground.hpp"

namespace clrun {

/// A kernel of one program, over all its launches.
struct CapturedKernel {
  std::string name;
  uint64_t launches = 0;
  std::optional<double> seconds;
  bool is_estimated = false;  ///< Not all launches were timed.
  uint64_t unseen_last = 0;   ///< See spool::KernelTally.
  std::vector<CapturedJob> jobs;
};

struct Capture {
  Ending ending;
  bool was_interrupted = false;         ///< A signal has asked the program to end.
  uint64_t processes = 0;               ///< That have loaded the layer.
  uint64_t launches = 0;                ///< One more than the highest number.
  std::vector<CapturedKernel> kernels;  ///< In the order of their first launches.
  uint64_t bytes = 0;
  // The launches that have no job.
  uint64_t unwanted = 0, unwatched = 0, alike = 0, idle = 0, never_started = 0, too_late = 0;
  std::string cause_of_end;  ///< Empty if it has lasted as long as the program.
  uint64_t ended_at = 0;
  std::string layerless_loader;  ///< If the program has had to keep one.

  /// In the order of their names.
  [[nodiscard]] std::vector<CapturedJob> jobs() const;
};

/// Runs a program with the layer, and makes jobs of its launches. It is started in `process`, and has ended when this
/// returns. Its end calls `on_end`, and a signal after that `on_signal`. What is thrown before the start is an Error,
/// or a std::system_error if it cannot be started.
Capture capture(const CaptureSettings& settings, Runner& runner, std::optional<ForegroundProcess>& process,
                void (*on_signal)(), void (*on_end)());

}  // namespace clrun
