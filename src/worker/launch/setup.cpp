#include "worker/launch/setup.hpp"

namespace clrun {

Setup Setup::in_double(const Widening& how, Session& other) const {
  Setup wide{job, params, other, timeline, lock, build, fill, launch, &how, &session.builds};
  wide.fill.widen = [&how](const ContentsPtr& contents) { return how.widened(contents); };
  wide.launch.tells_resources = false;
  wide.launch.must_fit = false;
  return wide;
}

JobInput job_input_of(const Request& request, Disk& disk) {
  const JobText& job = request.job;
  JobInput input{
      std::make_shared<const TextFile>(job.path, job.text, disk, job.parts), {}, request.options.compiler_words};
  for (const Setting& base : job.bases)
    input.bases.push_back(std::make_shared<const TextFile>(base.name, base.value, disk));
  return input;
}

Settings untuned_settings(const Request& request) {
  Settings untuned = request.options.set;
  std::erase_if(untuned, [&](const Setting& each) { return contains(request.origin.tuned, each.name); });
  return untuned;
}

DeviceLimits limits_of(const Job& job, const CaseOptions& options) {
  DeviceLimits limits = job.limits;
  for (const Setting& limit : options.limits) limits.set(limit.name, limit.value);
  return limits;
}

Setup setup_for(const Request& request, const Job& job, const Constants& params, Session& session, Timeline& timeline,
                TimingLock& lock) {
  const CaseOptions& options = request.options;
  const DeviceLimits limits = limits_of(job, options);
  const BuildOptions build{
      .fast_math = options.fast_math,
      .doubles = limits.doubles,
      .uses_cache = request.uses_cache && request.origin.keeps_programs(),
      .is_verbose = request.wanted.bench.enabled || !request.wanted.profile.empty() || !request.wanted.dump.empty(),
      .mutant = request.mutant};
  const FillOptions fill{.seed = request.seed, .edges = options.edges, .guards = options.guards};
  const LaunchOptions launch{
      .local = options.local,
      .limits = limits,
      .guards = options.guards,
      .tells_resources = request.wanted.bench.enabled,
      .running_timeout = request.timeouts.running,
      .mutant_choice = request.mutant.is_switched ? std::optional(request.mutant.choice) : std::nullopt};
  return {job, params, session, timeline, lock, build, fill, launch};
}

}  // namespace clrun
