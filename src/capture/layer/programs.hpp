#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "capture/layer/driver.hpp"
#include "capture/spool/records.hpp"

namespace clrun::layer {

/// A program as it was built for a device.
struct Build {
  uint64_t number = 0;  ///< In the spool; 0 if it is not there.
  uint64_t digest = 0;  ///< The same for the same program, in any process.
  bool has_source = false;
};

class ProgramFacts {
 public:
  /// What it was made from, for each device or, under null, for all. It is empty if that was not seen.
  using Origins = std::map<cl_device_id, spool::Program>;

  explicit ProgramFacts(Origins origins) : origins_(std::move(origins)) {}
  ProgramFacts(ProgramFacts&& other) noexcept : origins_(std::move(other.origins_)) {}

  void specialise(cl_uint id, std::string bytes);
  using Builds = std::map<cl_device_id, Build>;
  /// Tells clrun of a build for some devices, or for all if none is named. Returns those that there were before.
  Builds note_build(std::vector<cl_device_id> devices, const char* options,
                    const std::vector<spool::NamedText>& headers);
  /// Returns the status of a build. If that is a refusal, the program has stayed as it was `before`.
  cl_int after_build(cl_int status, Builds before);
  Build build_for(cl_device_id device);
  /// The number of that. If it is not in the spool, the binary of `program` is put there.
  uint64_t spooled(cl_program program, cl_device_id device);
  /// True only once.
  bool take_first_launch() { return !has_run_.exchange(true); }

 private:
  std::mutex mutex_;
  Origins origins_;
  Builds builds_;
  std::atomic<bool> has_run_ = false;
};

/// Never null.
std::shared_ptr<ProgramFacts> facts_of(cl_program program);

void watch_programs(cl_icd_dispatch& calls);

}  // namespace clrun::layer
