#include "engine/planned_case.hpp"

#include <algorithm>
#include <tuple>

#include "engine/saves.hpp"
#include "expr/evaluate.hpp"

namespace clrun {
namespace {

std::string repeat_command(const Request& request, const Settings& overrides, const Options& options) {
  const RunSettings& settings = request.settings;
  Strings words{"clrun", shell_quoted((request.job_path.starts_with('-') ? "./" : "") + request.job_path)};
  if (!request.device.empty()) words.push_back("--device " + shell_quoted(request.device));
  words.push_back(set_options(overrides));
  for (const std::string& word : settings.compiler_words)
    words.push_back(shell_quoted(word.starts_with("-D") || word.starts_with("-I") ? word : "--options=" + word));
  if (!settings.against.kind.empty()) words.push_back("--against " + shell_quoted(settings.against.text()));
  if (options.seed) words.push_back(fmt::format("--seed {}", request.seed));
  if (options.timeout) words.push_back(fmt::format("--timeout {}", request.timeout));
  words.push_back(local_option(settings.local));
  if (!options.baseline.empty())
    words.push_back(
        fmt::format("--baseline {} --max-slowdown {:g}%", shell_quoted(options.baseline), 100 * options.max_slowdown));
  for (const auto& [given, flag] : {std::pair{settings.edges, "--edges"},
                                    {settings.validate, "--validate"},
                                    {settings.sanitize, "--sanitize"},
                                    {!settings.guards, "--no-guards"},
                                    {!settings.fast_math, "--no-fast-math"},
                                    {settings.check_on == CheckOn::host, "--check-on host"},
                                    {settings.check_on == CheckOn::device, "--check-on device"}}) {
    if (given) words.emplace_back(flag);
  }
  std::erase(words, "");
  return join(words, " ");
}

Purpose purpose_of(const Job& job, const RunSettings& settings) {
  if (job.steps.empty()) return Purpose::build;
  if (!settings.view.buffer.empty()) return Purpose::output;
  if (!checks_of(job).empty() || job.reference || !settings.against.kind.empty()) return Purpose::check;
  const bool prints =
      std::ranges::any_of(settings.print, [&](const std::string& name) { return job.buffers.contains(name); });
  return prints || !settings.save.empty() || settings.bench.enabled || !settings.dump.empty() ? Purpose::output
                                                                                              : Purpose::nothing;
}

}  // namespace

Setting setting_of(const std::string& name, const Job& job, const Case& chosen) {
  const Constant* number = chosen.params.find(name);
  if (number == nullptr) return {name, chosen.of(job).params.find(name)->value.text};
  return {name, is_float(number->value.type) ? number->value.literal() : number->value.text()};
}

std::string local_option(const Shape& local) {
  return local.empty() ? "" : "--local " + join(local, ",", [](size_t extent) { return std::to_string(extent); });
}

std::string set_options(const Settings& settings) {
  return join(settings, " ",
              [](const Setting& setting) { return "--set " + shell_quoted(setting.name + "=" + setting.value); });
}

Request PlannedCase::full_request() const {
  Request full = request;
  full.job_text = job->file->text;
  for (const std::shared_ptr<const TextFile>& base : job->bases) full.job_bases.push_back({base->path, base->text});
  full.read_before_launch = job->read_before_launch;
  full.read_from_reference = job->read_from_reference;
  return full;
}

Result PlannedCase::complete(Reply reply) const {
  Result done = std::move(reply.result);
  const auto known = [](auto& each) {
    return std::tie(each.job, each.params, each.varied, each.seed, each.case_number, each.case_count, each.number,
                    each.column, each.strict, each.purpose, each.incomplete, each.command, each.job_command);
  };
  known(done) = known(result);
  append(done.warnings, result.warnings);
  for (const StageTime& stage : done.stages) done.seconds += stage.seconds;
  return done;
}

PlannedCase plan_case(const LoadedJob& loaded, const Case& chosen, const Options& options, const std::string& device) {
  const std::shared_ptr<const CheckedJob> checked =
      chosen.variant ? std::make_shared<const CheckedJob>(*chosen.variant, chosen.params) : loaded.job;
  const Job& job = *checked;
  const Scope scope = scope_of(job, chosen.params);
  Request request;
  request.device = device;
  request.job_path = loaded.path;
  request.settings = options.run;
  request.settings.save = saves_of(job, options.run);
  for (const Param& override : chosen.overrides) request.overrides.push_back(setting_of(override.name, job, chosen));
  if (job.seed) request.seed = static_cast<uint64_t>(evaluate_as(*job.seed, scope, Scalar::u64).cell);
  if (job.timeout) request.timeout = evaluate_as(*job.timeout, scope, Scalar::f64).as_real();
  if (!(request.timeout > 0)) job.timeout->site.refuse("\"timeout\" must be above 0 seconds");
  request.seed = options.seed.value_or(request.seed);
  request.launch_timeout = request.timeout = options.timeout.value_or(request.timeout);

  Result result;
  result.job = loaded.path;
  for (const Param& param : job.params) result.params.push_back(setting_of(param.name, job, chosen));
  result.varied = request.overrides;
  result.seed = request.seed;
  result.strict = options.run.validate;
  result.purpose = purpose_of(job, request.settings);
  result.incomplete = job.incomplete;
  result.command = repeat_command(request, request.overrides, options);
  Settings fixed = request.overrides;
  std::erase_if(fixed, [&](const Setting& setting) { return find_named(loaded.fixed, setting.name) == nullptr; });
  result.job_command = repeat_command(request, fixed, options);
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
