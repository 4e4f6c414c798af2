#pragma once

#include "capture/layer/description.hpp"
#include "capture/spool/files.hpp"

namespace clrun::layer {

/// A launch that is recorded, as a chain of commands in the program's queue, each of which waits for the one before:
///
///     what the program waits for -> copy memory -> mark -> the launch -> copy memory -> mark -> what waits for it
class Recording {
 public:
  /// Null if there is no room for it, which ends the capture.
  static std::unique_ptr<Recording> begin(Description description);

  Recording(const std::string& path, Description description);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// Returns the launch's status. If that is good, `launch` is its event, and `end` that of the chain. The recording
  /// lives until then.
  static cl_int enqueue(std::unique_ptr<Recording> recording, const LaunchCall& call, cl_context context,
                        cl_event& launch, cl_event& end);

 private:
  static void on_end(cl_event event, cl_int told, void* recording);

  spool::LaunchFile file_;
  std::vector<LiveMemory> memories_;
  std::vector<cl_event> events_;  ///< Of the chain. PoCL aborts if a command fails whose event nobody holds.
};

}  // namespace clrun::layer
