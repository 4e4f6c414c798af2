#pragma once

#include "capture/capture_store.hpp"
#include "capture/describer.hpp"
#include "capture/program_store.hpp"
#include "capture/recorded_buffers.hpp"

namespace clrun {

/// Runs recorded launches to learn more of them. It leaves nothing in the store.
class Trials {
 public:
  Trials(ProgramStore& programs, Describer& describer, CaptureStore& store, Runner& runner, bool uses_cache)
      : programs_(programs), describer_(describer), store_(store), runner_(runner), uses_cache_(uses_cache) {}

  // See CaseOutcome::reached.
  std::vector<uint8_t> reach_of(const spool::LaunchFile& file);
  std::vector<uint8_t> reach_of(const std::string& job, const std::string& device);

  /// On the layer's zeros, a kernel that adds to an output or leaves its zeros out would pass. So this changes the
  /// record of a launch as if each such output had held other values, unless the kernel relies on them.
  void replace_zeros(const spool::LaunchFile& file);

 private:
  CaseOutcome run(JsonValue job, const std::string& device, const Wanted& wanted);
  CaseOutcome run(const spool::LaunchFile& file, const Wanted& wanted);
  void replace_zeros(const spool::LaunchFile& file, const std::vector<RecordedBuffer>& buffers,
                     const RecordedBuffer& output);

  ProgramStore& programs_;
  Describer& describer_;
  CaptureStore& store_;
  Runner& runner_;
  bool uses_cache_;
};

}  // namespace clrun
