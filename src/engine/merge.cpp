#include "engine/merge.hpp"

#include <algorithm>
#include <map>

#include "engine/mutate/mutate.hpp"
#include "report/formats.hpp"

namespace clrun {

void merge_reports(Engine& engine) {
  const Strings& paths = engine.options.paths;
  if (paths.empty()) refuse("--merge needs the JSON reports to join");
  std::vector<Report> parts;
  std::map<size_t, std::string> path_of_shard;
  for (const std::string& path : paths) {
    const Report& part = parts.emplace_back(read_report(path));
    if (part.shards != parts[0].shards || part.suite != parts[0].suite)
      refuse("{} and {} are not shards of the same cases", paths[0], path);
    if (part.interrupted) refuse("{} is of a run that was interrupted, so cases are missing from it", path);
    if (part.shards > 0 && !path_of_shard.emplace(part.shard, path).second)
      refuse("{} and {} are both shard {}/{}", path_of_shard[part.shard], path, part.shard, part.shards);
  }
  Strings missing;
  for (size_t shard = 1; shard <= parts[0].shards && missing.size() < 20; ++shard) {
    if (!path_of_shard.contains(shard)) missing.push_back(fmt::format("{}/{}", shard, parts[0].shards));
  }
  if (!missing.empty()) refuse("the report of shard {} is missing", join(missing, " and "));

  std::vector<Result> results;
  for (const Report& part : parts) {
    results.insert(results.end(), part.results.begin(), part.results.end());
    engine.report.best.insert(engine.report.best.end(), part.best.begin(), part.best.end());
  }
  if (parts[0].shards > 0) std::ranges::stable_sort(results, {}, &Result::number);
  if (parts[0].suite.starts_with(shared_mutants)) {
    for (Verdict& job : join_mutations(std::move(results), engine.options.least_score))
      engine.accept(std::move(job), true);
  } else {
    if (engine.options.least_score > 0 || !engine.options.mutation_report.empty())
      refuse("{} is no shard of --mutate, so it has no score", paths[0]);
    VerdictRules verdict;
    for (Result& result : results) {
      engine.accept(verdict.add(std::move(result)), true);
    }
    engine.accept(verdict.finish(), true);
  }
  engine.observer.on_end(engine.report.results);
}

}  // namespace clrun
