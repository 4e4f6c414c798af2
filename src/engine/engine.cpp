#include "engine/engine.hpp"

#include <random>

#include "core/base/interrupt.hpp"
#include "engine/fuzz/fuzz.hpp"
#include "engine/merge.hpp"
#include "engine/mutate/mutate.hpp"
#include "engine/suite.hpp"
#include "engine/tune/tune.hpp"

namespace clrun {
namespace {

void run_mode(Engine& engine, const std::vector<LoadedJob>& jobs) {
  switch (engine.options.mode) {
    case Mode::merge: return merge_reports(engine);
    case Mode::dry_run: return list_cases(engine, jobs);
    case Mode::fuzz: return run_fuzz(engine, jobs);
    case Mode::tune: return run_tune(engine, jobs);
    case Mode::mutate: return run_mutate(engine, jobs);
    case Mode::suite:
    case Mode::watch: return run_suite(engine, jobs);
    default: invariant(false, "the mode runs jobs");
  }
}

}  // namespace

RunEnd run_jobs(const Options& options, const std::vector<LoadedJob>& jobs, Pool& pool, Observer& observer) {
  Engine engine(options, pool, observer);
  try {
    run_mode(engine, jobs);
  } catch (const Interrupted&) {
    engine.report.interrupted = true;
  } catch (const Error& error) {
    return {std::move(engine.report), error};
  }
  return {std::move(engine.report), std::nullopt};
}

std::vector<DeviceInfo> find_devices(Pool& pool, const std::string& selector) {
  Request request;
  request.task = Task::list_devices;
  const Reply reply = pool.ask(request);
  if (!reply.result.is_good()) throw Error(reply.result.status, reply.result.message);
  return require_devices(reply.devices, selector);
}

Strings device_selectors(const Options& options, Pool& pool) {
  // Under Oclgrind there is one device, whatever was asked for.
  if (options.run.sanitize) return {""};
  if (lowercase(options.device) != "all") return {options.device};
  Strings indices;
  for (const DeviceInfo& device : find_devices(pool, "all")) indices.push_back(std::to_string(device.index));
  return indices;
}

uint64_t new_search_id() {
  std::random_device source;
  return std::uniform_int_distribution<uint64_t>(1)(source);
}

void Engine::accept(Verdict judged, bool among_others) {
  Result& result = report.results.emplace_back(std::move(judged).release());
  if (result.is_good() || result.status == Status::no_device) result.command.clear();
  // Only a merge can still find fault with the whole job.
  if (options.shards == 0) result.job_command.clear();
  if (result.status == Status::no_device) throw Error(result.status, result.message);
  observer.on_result(result, among_others);
}

}  // namespace clrun
