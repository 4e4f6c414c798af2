#pragma once

#include "capture/choice.hpp"
#include "capture/job_writer.hpp"
#include "capture/spool/ledger.hpp"
#include "capture/trials.hpp"

namespace clrun {

/// Empties the spool into jobs, while the program fills it.
class Collector {
 public:
  Collector(spool::Ledger& ledger, JobWriter& writer, Trials& trials, const Runner& runner)
      : ledger_(ledger), writer_(writer), trials_(trials), runner_(runner) {}

  /// Takes the launches that are over. One that runs for long gets its job meanwhile, in case nothing else ever
  /// happens. False if there was nothing to do.
  bool take_finished();
  /// Once the program has ended.
  void take_the_rest();

  std::map<uint64_t, CapturedJob> jobs;  ///< By the number of the launch.
  // The launches that have been recorded, and have no job.
  uint64_t never_started = 0, idle = 0, alike = 0;
  /// Why launches have not been stored, if some have not.
  std::string cause_of_end;
  uint64_t ended_at = 0;

 private:
  /// The launches that wait in the spool until more is known are given by their numbers.
  struct Kernel {
    LaunchChoice choice;
    std::vector<uint64_t> to_trace;
    uint64_t cost_of_tracing = 0;
    int with_new_outputs = 0;
    std::optional<uint64_t> latest, first_idle;
    std::set<std::string> refusals;
  };

  [[nodiscard]] std::string path_of(uint64_t number, std::string_view ending) const;
  void note_running(const spool::LaunchFile& file);
  void take(const spool::LaunchFile& file);
  void replace_zeros(const spool::LaunchFile& file, Kernel& kernel);
  void choose(const spool::LaunchFile& file);
  /// False if there is no room for it.
  bool hold(const spool::LaunchFile& file);
  void release(uint64_t number);
  void keep(const spool::LaunchFile& file);
  void keep_what_reaches_more(uint64_t key, const Kernel& kernel);
  void keep_held(uint64_t key, const Kernel& kernel);

  spool::Ledger& ledger_;
  JobWriter& writer_;
  Trials& trials_;
  const Runner& runner_;
  std::map<uint64_t, double> running_since_;
  std::map<uint64_t, Kernel> kernels_;
  std::map<uint64_t, uint64_t> held_;  ///< The bytes of each.
  uint64_t held_bytes_ = 0;
};

}  // namespace clrun
