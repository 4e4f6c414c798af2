#pragma once

#include "job/job.hpp"

namespace clrun {

/// A job whose files are there and whose expressions all make sense, also in branches that will not be taken. The
/// analysis that shows this needs no device, makes no data and runs no loop. It takes the params of one case, so a
/// value that is wrong only in another, or only once data is known, is found when that case runs.
class CheckedJob : public Job {
 public:
  /// Refuses what is wrong with `job` in one of its cases.
  CheckedJob(Job job, const Constants& case_params);

  /// The same for any case, and also refuses loops with too many turns.
  void check_case(const Constants& case_params) const;

  /// The buffers that checks among the steps read as they were before the latest launch.
  Strings read_before_launch;
  /// Those that checks read as the job's reference leaves them.
  Strings read_from_reference;
};

}  // namespace clrun
