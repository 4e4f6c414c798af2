#include "engine/loaded_job.hpp"

#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "core/protocol/gpu_model.hpp"
#include "engine/find_jobs.hpp"
#include "engine/stored_entry.hpp"
#include "job/explain_target.hpp"

namespace clrun {
namespace {

template <class Member>
void require_known(const std::vector<LoadedJob>& jobs, Member Job::*member, const std::string& name,
                   std::string_view option, std::string_view kind) {
  Named<std::string> known;
  for (const LoadedJob& loaded : jobs) {
    if (!loaded.job) return;
    for (const auto& each : (*loaded.job).*member) {
      if (!known.contains(each.name)) known.push_back(each.name);
    }
  }
  if (!known.contains(name))
    refuse("{} {}: no job that was selected has such a {}{}", option, name, kind, suggestion(name, known.items()));
}

/// Without a `text`, it is read from `path`.
LoadedJob load(const std::string& path, const Options& options, const std::shared_ptr<const TextFile>& text) {
  LoadedJob loaded{path, nullptr, std::nullopt, {}};
  std::string hint;
  try {
    const Strings& words = options.run.compiler_words;
    Job job = text ? parse_job({text, {}, words}) : read_job(path, words);
    if (!text) require_captured_source(job);
    if (job.captured) hint = "    if the program's files have moved, " + renewal_text(job);
    // Of two values for one name the later holds, and overrides go by the first.
    loaded.fixed = overrides_from(job, Settings(options.run.set.rbegin(), options.run.set.rend()));
    Overrides first_case = loaded.fixed;
    for (const Axis& axis : job.sweep) first_case.push_back({axis.name, axis.values[0]});
    const Case first = case_of(job, job.constraints.empty() ? first_case : loaded.fixed);
    if (first.variant) {
      const std::shared_ptr<Job::Variants> variants = job.variants;
      job = *first.variant;
      job.variants = variants;
    }
    loaded.job = std::make_shared<const CheckedJob>(std::move(job), first.params);
  } catch (const Error& error) {
    loaded.problem = hint.empty() ? error : error.followed_by(hint);
  }
  return loaded;
}

std::vector<LoadedJob> load_named_jobs(const Options& options) {
  if (options.given_job) return {load(options.given_job->path, options, options.given_job)};
  std::vector<LoadedJob> jobs;
  for (const std::string& path : find_jobs(options)) {
    jobs.push_back(load_job(
        path, options, path == standard_input ? std::optional(read_input(path, limits::job_bytes)) : std::nullopt));
  }
  return jobs;
}

}  // namespace

LoadedJob load_job(const std::string& path, const Options& options, const std::optional<std::string>& text) {
  return load(path, options, text ? std::make_shared<const TextFile>(path, *text) : nullptr);
}

std::vector<LoadedJob> load_jobs(const Options& options) {
  std::vector<LoadedJob> jobs = load_named_jobs(options);
  for (const Setting& setting : options.run.set) require_known(jobs, &Job::params, setting.name, "--set", "param");
  for (const std::string& text : options.wanted.print)
    require_known(jobs, &Job::buffers, parse_slice(text).name, "--print", "buffer");
  for (const std::string& text : options.wanted.explain) {
    // A name alone may be that of a local array.
    const Slice slice = parse_explain_target(text).slice;
    if (!slice.ranges.empty()) require_known(jobs, &Job::buffers, slice.name, "--explain", "buffer");
  }
  if (!options.wanted.profile.empty()) gpu_model(options.wanted.profile, {});
  for (const Setting& save : options.wanted.save) require_known(jobs, &Job::buffers, save.name, "--save", "buffer");
  if (!options.wanted.view.buffer.empty())
    require_known(jobs, &Job::buffers, options.wanted.view.buffer, "--view", "buffer");
  return jobs;
}

}  // namespace clrun
