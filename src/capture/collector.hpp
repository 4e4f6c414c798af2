#pragma once

#include "capture/job_writer.hpp"
#include "capture/spool/ledger.hpp"

namespace clrun {

/// Empties the spool into jobs, while the program fills it.
class Collector {
 public:
  Collector(spool::Ledger& ledger, CaptureFolder& folder, JobWriter& writer, const Runner& runner)
      : ledger_(ledger), folder_(folder), writer_(writer), runner_(runner) {}

  /// Takes the launches that are over. One that runs for long gets its job meanwhile, in case nothing else ever
  /// happens. False if there was nothing to do.
  bool take_finished();
  /// Once the program has ended.
  void take_the_rest();

  std::map<uint64_t, CapturedJob> jobs;  ///< By the number of the launch.
  uint64_t never_started = 0;
  /// Why launches have not been stored, if some have not.
  std::string cause_of_end;
  uint64_t ended_at = 0;

 private:
  bool take(uint64_t number, bool is_last_chance);
  void store(const spool::LaunchFile& file);
  void widen_numbers();

  spool::Ledger& ledger_;
  CaptureFolder& folder_;
  JobWriter& writer_;
  const Runner& runner_;
  std::map<uint64_t, double> running_since_;
};

}  // namespace clrun
