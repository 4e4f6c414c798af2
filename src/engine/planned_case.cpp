#include "engine/planned_case.hpp"

#include <algorithm>
#include <tuple>

#include "engine/find_jobs.hpp"
#include "engine/saves.hpp"
#include "expr/evaluate.hpp"
#include "job/slice.hpp"

namespace clrun {
namespace {

std::string repeat_command(const std::string& path, const Settings& set, const Options& options) {
  CaseOptions own = options.run;
  own.set = set;
  const std::string job = path == standard_input ? "-" : shell_quoted((path.starts_with('-') ? "./" : "") + path);
  Strings words{"clrun", job, words_for(own)};
  if (!options.baseline.empty())
    words.push_back(
        fmt::format("--baseline {} --max-slowdown {:g}%", shell_quoted(options.baseline), 100 * options.max_slowdown));
  std::erase(words, "");
  return join(words, " ");
}

Purpose purpose_of(const Job& job, const Request& request) {
  const Wanted& wanted = request.wanted;
  if (job.steps.empty()) return Purpose::build;
  if (!wanted.view.buffer.empty()) return Purpose::output;
  if (!checks_of(job).empty() || job.reference || !request.options.against.kind.empty()) return Purpose::check;
  const bool prints = std::ranges::any_of(
      wanted.print, [&](const std::string& name) { return job.buffers.contains(parse_slice(name).name); });
  return prints || !wanted.explain.empty() || !wanted.save.empty() || wanted.bench.enabled || !wanted.dump.empty()
             ? Purpose::output
             : Purpose::nothing;
}

}  // namespace

Setting setting_of(const std::string& name, const Job& job, const Case& chosen) {
  const Constant* number = chosen.params.find(name);
  if (number == nullptr) return {name, chosen.of(job).params.find(name)->value.text};
  return {name, is_float(number->value.type) ? number->value.literal() : number->value.text()};
}

Request PlannedCase::full_request() const {
  Request full = request;
  full.job = {request.job.path,        job->file->text,         job->file->parts, {},
              job->read_before_launch, job->read_from_reference};
  for (const std::shared_ptr<const TextFile>& base : job->bases) full.job.bases.push_back({base->path, base->text});
  return full;
}

Result PlannedCase::complete(Reply reply) const {
  Result done{static_cast<const CaseLabel&>(result), std::move(reply.outcome)};
  append(done.warnings, result.warnings);
  for (std::string* command : {&done.command, &done.job_command})
    *command += done.host.empty() ? "" : " --host " + shell_quoted(done.host);
  for (const StageTime& stage : done.stages) done.seconds += stage.seconds;
  return done;
}

PlannedCase plan_case(const LoadedJob& loaded, const Case& chosen, const Options& options) {
  const std::shared_ptr<const CheckedJob> checked =
      chosen.variant ? std::make_shared<const CheckedJob>(*chosen.variant, chosen.params) : loaded.job;
  const Job& job = *checked;
  const Scope scope = scope_of(job, chosen.params);
  Request request;

  request.job.path = loaded.path;
  request.options = options.run;
  request.wanted = options.wanted;
  request.origin = options.origin;
  request.uses_cache = options.uses_cache;
  request.wanted.save = saves_of(job, options.wanted);
  request.options.set.clear();
  for (const Param& override : chosen.overrides) request.options.set.push_back(setting_of(override.name, job, chosen));
  if (job.seed) request.seed = static_cast<uint64_t>(evaluate_as(*job.seed, scope, Scalar::u64).cell);
  if (job.timeout) request.timeouts.step = evaluate_as(*job.timeout, scope, Scalar::f64).as_real();
  if (!(request.timeouts.step > 0)) job.timeout->site.refuse("\"timeout\" must be above 0 seconds");
  request.seed = options.run.seed.value_or(request.seed);
  request.timeouts.launch = request.timeouts.step = options.run.timeout.value_or(request.timeouts.step);

  Result result;
  result.job = loaded.path;
  if (!job.file->parts.empty()) result.start = job.file->place_at(0);
  for (const Param& param : job.params) result.params.push_back(setting_of(param.name, job, chosen));
  result.varied = request.options.set;
  result.seed = request.seed;
  result.strict = options.run.validate;
  result.purpose = purpose_of(job, request);
  result.incomplete = job.incomplete;
  result.command = repeat_command(loaded.path, request.options.set, options);
  result.program = join(options.program, " ", shell_quoted);
  Settings fixed = request.options.set;
  std::erase_if(fixed, [&](const Setting& setting) { return find_named(loaded.fixed, setting.name) == nullptr; });
  result.job_command = repeat_command(loaded.path, fixed, options);
  return {checked, request, result};
}

PlannedCase refused_case(const std::string& path, const Error& problem) {
  PlannedCase refused;
  refused.result.job = path;
  refused.result.end_with(problem);
  refused.result.status = Status::invalid;
  refused.result.files = {path};
  // The fault may be in a file that it extends.
  for (const Finding& finding : problem.findings()) {
    if (!finding.place.file.empty()) refused.result.files.push_back(finding.place.file);
  }
  return refused;
}

}  // namespace clrun
