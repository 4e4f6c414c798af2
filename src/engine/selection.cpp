#include "engine/selection.hpp"

#include <algorithm>
#include <tuple>

#include "core/base/hash.hpp"
#include "core/base/limits.hpp"
#include "core/platform/wildcards.hpp"
#include "engine/saves.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

std::vector<PlannedCase> plan_job(const LoadedJob& loaded, const Options& options) {
  if (!loaded.job) return {refused_case(loaded.path, *loaded.problem)};
  try {
    std::vector<PlannedCase> planned;
    for (const Case& each : cases_of(*loaded.job, loaded.job->sweep, loaded.fixed))
      planned.push_back(plan_case(loaded, each, options));
    for (PlannedCase& each : planned) each.request.origin.is_in_series |= planned.size() > 1;
    return planned;
  } catch (const Error& error) {
    return {refused_case(loaded.path, error)};
  }
}

/// Deals the things that pass the filters out to the shards, in turn.
class Selection {
 public:
  explicit Selection(const Options& options) : options_(options) {}

  [[nodiscard]] bool passes_filters(const std::string& name) const {
    const auto matches = [&](const std::string& filter) {
      return name.find(filter) != std::string::npos || matches_wildcards(fmt::format("*{}*", filter), name);
    };
    return options_.filters.empty() || std::ranges::any_of(options_.filters, matches);
  }

  /// The place of a thing among those that pass the filters, if it is this shard's.
  std::optional<size_t> take(const std::string& name) {
    if (!passes_filters(name)) return std::nullopt;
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

std::vector<PlannedCase> plan_suite(const std::vector<LoadedJob>& jobs, const std::vector<Options>& devices,
                                    Report& report) {
  std::vector<PlannedCase> plan;
  Selection selection(devices[0]);
  for (const Options& options : devices) {
    const std::string& device = options.run.device;
    for (const LoadedJob& loaded : jobs) {
      std::vector<PlannedCase> cases = plan_job(loaded, options);
      std::erase_if(cases, [&](const PlannedCase& each) { return !selection.passes_filters(case_name(each.result)); });
      for (size_t i = 0; i < cases.size(); ++i) {
        PlannedCase& each = cases[i];
        std::tie(each.result.case_number, each.result.case_count) = std::pair(i, cases.size());
        const std::optional<size_t> number = selection.take(case_name(each.result));
        if (!number) continue;
        each.result.number = *number;
        each.result.column = devices.size() > 1 ? std::stoul(device) + 1 : 0;
        if (devices.size() > 1) add_to_saved_names(each, "." + device);
        plan.push_back(std::move(each));
      }
    }
  }
  selection.finish(report);
  save_each_file_once(plan);
  for (PlannedCase& each : plan) each.request.wanted.hands_back &= &each == &plan.back();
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
