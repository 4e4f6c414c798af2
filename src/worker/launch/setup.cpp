#include "worker/launch/setup.hpp"

namespace clrun {

Setup setup_for(const Request& request, const Job& job, const Constants& params, Session& session, Timeline& timeline,
                TimingLock& lock) {
  const CaseOptions& options = request.options;
  const BuildOptions build{.fast_math = options.fast_math,
                           .uses_cache = request.uses_cache && request.origin.keeps_programs() && !options.sanitize,
                           .is_verbose = request.wanted.bench.enabled || !request.wanted.dump.empty(),
                           .mutant = request.mutant};
  // Guard zones would hide overruns from Oclgrind. It has no shared virtual memory, and a kernel cannot tell.
  const FillOptions fill{.seed = request.seed,
                         .edges = options.edges,
                         .guards = options.guards && !options.sanitize,
                         .uses_svm = !options.sanitize};
  const LaunchOptions launch{
      .local = options.local,
      .guards = options.guards,
      .tells_resources = request.wanted.bench.enabled,
      .running_timeout = request.timeouts.running,
      .mutant_choice = request.mutant.is_switched ? std::optional(request.mutant.choice) : std::nullopt};
  return {job, params, session, timeline, lock, build, fill, launch};
}

}  // namespace clrun
