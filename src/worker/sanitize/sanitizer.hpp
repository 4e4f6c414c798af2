#pragma once

#include "worker/sanitize/budget.hpp"
#include "worker/sanitize/finding_list.hpp"

namespace clrun {

/// Runs a checked copy ahead of the launches of one run of a case, and gathers what it finds.
class Sanitizer {
 public:
  Sanitizer(const Setup& setup, const Request& request);

  /// Starts to build the copy of a kernel that is going to be launched. True if the driver then has to compile.
  bool prepare(UserProgram& program, const std::string& kernel);
  /// A LaunchWatcher. It ends the case if the kernel itself could harm a GPU.
  bool check(const ReadyLaunch& launch);
  [[nodiscard]] bool has_findings() const { return findings_.failure().has_value(); }
  /// Says in `outcome` what was checked. Returns the findings, or under --sanitize why not all could be looked for.
  std::optional<Error> conclude(CaseOutcome& outcome);

 private:
  [[nodiscard]] Groups groups_of(const ReadyLaunch& launch, const checked::Copy& copy);
  bool examine_copy(const ReadyLaunch& launch, uint64_t most_work);
  void check_images(const ReadyLaunch& launch);
  void take(const std::vector<SanitizerFinding>& findings, const ReadyLaunch& launch);

  const Setup& setup_;
  const Request& request_;
  checked::CopyOptions options_;
  bool judges_copy_;  ///< For tests: its results then take the place of the kernel's own.
  SanitizerMemory memory_;
  FindingList findings_;
  std::string long_loop_;
  bool may_do_harm_ = false;
  bool is_lost_ = false;  ///< The driver has failed on a copy, which may have left anything in the buffers.

  uint64_t work_ = 0;
  uint64_t launches_ = 0;
  uint64_t checked_launches_ = 0;
  double least_share_ = 1;  ///< Of the groups of a launch that was checked.
  bool is_cut_short_ = false;
  bool has_unseen_stores_ = false;
  Strings refusals_;
};

}  // namespace clrun
