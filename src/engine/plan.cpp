#include "engine/plan.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/limits.hpp"
#include "engine/find_jobs.hpp"
#include "expr/evaluate.hpp"
#include "platform/wildcards.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

template <class Member>
void require_known(const std::vector<LoadedJob>& jobs, Member Job::*member, const std::string& name,
                   std::string_view option, std::string_view kind) {
  Strings known;
  for (const LoadedJob& loaded : jobs) {
    if (!loaded.job) return;
    std::ranges::copy_if(names_of((*loaded.job).*member), std::back_inserter(known),
                         [&](const std::string& each) { return !contains(known, each); });
  }
  if (!contains(known, name))
    refuse("{} {}: no job that was selected has such a {}{}", option, name, kind, suggestion(name, known));
}

std::string repeat_command(const Request& request, const Settings& overrides, const Options& options) {
  const RunSettings& settings = request.settings;
  Strings words{"clrun", shell_quoted((request.job_path.starts_with('-') ? "./" : "") + request.job_path)};
  if (!request.device.empty()) words.push_back("--device " + shell_quoted(request.device));
  words.push_back(set_options(overrides));
  if (options.seed) words.push_back(fmt::format("--seed {}", request.seed));
  if (options.timeout) words.push_back(fmt::format("--timeout {}", request.timeout));
  words.push_back(local_option(settings.local));
  if (!options.baseline.empty())
    words.push_back(
        fmt::format("--baseline {} --max-slowdown {:g}%", shell_quoted(options.baseline), 100 * options.max_slowdown));
  for (const auto& [given, flag] : {std::pair{settings.edges, "--edges"},
                                    {settings.validate, "--validate"},
                                    {settings.sanitize, "--sanitize"},
                                    {!settings.guards, "--no-guards"}}) {
    if (given) words.emplace_back(flag);
  }
  std::erase(words, "");
  return join(words, " ");
}

std::vector<PlannedCase> plan_job(const LoadedJob& loaded, const Options& options, const std::string& device) {
  if (!loaded.job) return {refused_case(loaded.path, *loaded.problem)};
  try {
    std::vector<PlannedCase> planned;
    for (const Case& each : cases_of(*loaded.job, loaded.job->sweep, loaded.fixed))
      planned.push_back(plan_case(loaded, each, options, device));
    for (size_t i = 0; i < planned.size(); ++i)
      std::tie(planned[i].result.case_number, planned[i].result.case_count) = std::pair(i, planned.size());
    return planned;
  } catch (const Error& error) {
    return {refused_case(loaded.path, error)};
  }
}

/// Deals the things that pass the filters out to the shards, in turn.
class Selection {
 public:
  explicit Selection(const Options& options) : options_(options) {}

  /// The place of a thing among those that pass the filters, if it is this shard's.
  std::optional<size_t> take(const std::string& name) {
    const auto matches = [&](const std::string& filter) {
      return name.find(filter) != std::string::npos || matches_wildcards(fmt::format("*{}*", filter), name);
    };
    if (!options_.filters.empty() && std::ranges::none_of(options_.filters, matches)) return std::nullopt;
    if (count_ == limits::cases) refuse("these jobs have more than {} cases, the limit", limits::cases);
    // Shards may run in different folders.
    digest_ = mix(digest_, name.substr(name.rfind('/') + 1));
    const size_t number = count_++;
    return options_.shards == 0 || number % options_.shards + 1 == options_.shard ? std::optional(number)
                                                                                  : std::nullopt;
  }

  void finish(Report& report) const {
    if (count_ == 0) refuse("nothing matches --filter {}", join(options_.filters, " or "));
    report.shard = options_.shard;
    report.shards = options_.shards;
    if (options_.shards > 0) report.suite = fmt::format("{}-{:016x}", count_, digest_);
  }

 private:
  const Options& options_;
  size_t count_ = 0;
  uint64_t digest_ = 0;
};

}  // namespace

LoadedJob load_job(const std::string& path, const Options& options) {
  LoadedJob loaded{path, nullptr, std::nullopt, {}};
  try {
    Job job = read_job(path);
    // Of two values for one name the later holds, and overrides go by the first.
    loaded.fixed = overrides_from(Settings(options.set.rbegin(), options.set.rend()));
    std::erase_if(loaded.fixed, [&](const Param& given) { return !job.params.contains(given.name); });
    Overrides first_case = loaded.fixed;
    for (const Axis& axis : job.sweep) first_case.push_back({axis.name, axis.values[0]});
    const Constants params = resolve_params(job, job.constraints.empty() ? first_case : loaded.fixed);
    loaded.job = std::make_shared<const CheckedJob>(std::move(job), params);
  } catch (const Error& error) {
    loaded.problem = error;
  }
  return loaded;
}

std::vector<LoadedJob> load_jobs(const Options& options) {
  std::vector<LoadedJob> jobs;
  for (const std::string& path : find_jobs(options)) jobs.push_back(load_job(path, options));
  for (const Setting& setting : options.set) require_known(jobs, &Job::params, setting.name, "--set", "param");
  for (const std::string& name : options.run.print) require_known(jobs, &Job::buffers, name, "--print", "buffer");
  for (const Setting& save : options.run.save) require_known(jobs, &Job::buffers, save.name, "--save", "buffer");
  if (!options.run.view.buffer.empty()) require_known(jobs, &Job::buffers, options.run.view.buffer, "--view", "buffer");
  return jobs;
}

Setting setting_of(const std::string& name, const Number& value) {
  return {name, is_float(value.type) ? value.literal() : value.text()};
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
  full.read_before_launch = job->read_before_launch;
  return full;
}

Result PlannedCase::complete(Reply reply) const {
  Result done = std::move(reply.result);
  const auto known = [](auto& each) {
    return std::tie(each.job, each.params, each.varied, each.seed, each.case_number, each.case_count, each.number,
                    each.column, each.strict, each.command, each.job_command);
  };
  known(done) = known(result);
  for (const StageTime& stage : done.stages) done.seconds += stage.seconds;
  return done;
}

PlannedCase plan_case(const LoadedJob& loaded, const Case& chosen, const Options& options, const std::string& device) {
  const Job& job = *loaded.job;
  const Scope scope = scope_of(job, chosen.params);
  Request request;
  request.device = device;
  request.job_path = loaded.path;
  request.settings = options.run;
  for (const Param& override : chosen.overrides)
    request.overrides.push_back(setting_of(override.name, override.value.number));
  if (job.seed) request.seed = static_cast<uint64_t>(evaluate_as(*job.seed, scope, Scalar::u64).cell);
  if (job.timeout) request.timeout = evaluate_as(*job.timeout, scope, Scalar::f64).as_real();
  if (!(request.timeout > 0)) job.timeout->site.refuse("\"timeout\" must be above 0 seconds");
  request.seed = options.seed.value_or(request.seed);
  request.launch_timeout = request.timeout = options.timeout.value_or(request.timeout);

  Result result;
  result.job = loaded.path;
  for (const Constant& param : chosen.params) result.params.push_back(setting_of(param.name, param.value));
  result.varied = request.overrides;
  result.seed = request.seed;
  result.strict = options.run.validate && loaded.fixed.empty();
  result.command = repeat_command(request, request.overrides, options);
  Settings fixed = request.overrides;
  std::erase_if(fixed, [&](const Setting& setting) { return find_named(loaded.fixed, setting.name) == nullptr; });
  result.job_command = repeat_command(request, fixed, options);
  return {loaded.job, request, result};
}

PlannedCase refused_case(const std::string& path, const Error& problem) {
  PlannedCase refused;
  refused.result.job = path;
  refused.result.end_with(problem);
  refused.result.status = Status::invalid;
  refused.result.files = {path};
  return refused;
}

std::vector<PlannedCase> plan_suite(const std::vector<LoadedJob>& jobs, const Options& options, const Strings& devices,
                                    Report& report) {
  std::vector<PlannedCase> plan;
  Selection selection(options);
  for (const std::string& device : devices) {
    for (const LoadedJob& loaded : jobs) {
      for (PlannedCase& each : plan_job(loaded, options, device)) {
        const std::optional<size_t> number = selection.take(case_name(each.result));
        if (!number) continue;
        each.result.number = *number;
        each.result.column = devices.size() > 1 ? std::stoul(device) + 1 : 0;
        plan.push_back(std::move(each));
      }
    }
  }
  selection.finish(report);
  return plan;
}

std::vector<LoadedJob> select_jobs(const std::vector<LoadedJob>& jobs, const Options& options, Report& report) {
  std::vector<LoadedJob> chosen;
  Selection selection(options);
  std::ranges::copy_if(jobs, std::back_inserter(chosen),
                       [&](const LoadedJob& loaded) { return selection.take(loaded.path).has_value(); });
  selection.finish(report);
  return chosen;
}

}  // namespace clrun
