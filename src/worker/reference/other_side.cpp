#include "worker/reference/other_side.hpp"

#include "worker/launch/execution.hpp"
#include "worker/reference/external_reference.hpp"

namespace clrun {

Setup OtherSide::setup(const Setup& own) const {
  Setup other{job.job, job.params, session, own.timeline, own.lock, own.build, own.fill, own.launch};
  other.build.fast_math = options.fast_math;
  other.build.mutant = {};
  other.launch.must_fit = false;
  other.launch.local = options.local;
  other.launch.tells_resources = false;
  other.launch.running_timeout = 0;
  other.launch.mutant_choice.reset();
  if (!shares_limits) {
    other.build.doubles = true;
    other.launch.limits = {};
  }
  return other;
}

bool OtherSide::take_untuned(const Setup& own, Buffers& buffers) {
  std::optional<JobCase> spare = std::exchange(untuned, std::nullopt);
  if (!spare) return false;
  std::swap(job, *spare);
  const Setup tried = setup(own);
  Execution execution(tried);
  const bool has_same_data = digest_of_starts(execution.buffers) == digest_of_starts(buffers);
  if (!has_same_data) std::swap(job, *spare);
  return has_same_data;
}

}  // namespace clrun
