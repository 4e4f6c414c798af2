#include "engine/engine.hpp"

#include <random>

namespace clrun {

std::vector<DeviceInfo> find_devices(Scheduler& scheduler, const std::string& selector) {
  Request request;
  request.task = Task::list_devices;
  const Reply reply = scheduler.ask(request);
  if (!reply.outcome.is_good()) throw Error(reply.outcome.status, reply.outcome.message);
  if (reply.devices.empty() && !reply.outcome.host.empty())
    raise(Status::no_device, "{} has no OpenCL device; install a driver there", reply.outcome.host);
  return require_devices(reply.devices, selector);
}

std::vector<Options> for_each_device(const Options& options, Scheduler& scheduler) {
  std::vector<Options> all{options};
  if (lowercase(all[0].run.device) != "all") return all;
  all.clear();
  for (const DeviceInfo& device : find_devices(scheduler, "all"))
    all.emplace_back(options).run.device = std::to_string(device.index);
  return all;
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
