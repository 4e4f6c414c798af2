#include "engine/mpi/rank.hpp"

#include "core/protocol/wire.hpp"
#include "engine/workers/scheduler.hpp"

namespace clrun {
namespace {

std::string next_message() {
  for (;;) {
    if (std::optional<RankMessage> message = await_message(1)) return std::move(message->bytes);
  }
}

}  // namespace

RankWorker::RankWorker(const World& world, const std::string& selector) : executor_(1), selector_(selector) {
  Request request;
  request.task = Task::list_devices;
  Observer nobody;
  const std::vector<DeviceInfo> devices = devices_matching(Scheduler(executor_, nobody).ask(request).devices, selector);
  if (devices.empty()) return;
  const DeviceInfo& own = devices[world.rank_on_host % devices.size()];
  device_name = own.name;
  device_index_ = std::to_string(own.index);
}

void RankWorker::start(Request request) {
  if (request.options.device == selector_ && !device_name.empty()) request.options.device = device_index_;
  executor_.start(0, request);
}

std::optional<Reply> RankWorker::wait(double seconds) {
  std::optional<Executor::Finished> finished = executor_.wait(seconds);
  return finished ? std::optional(std::move(finished->reply)) : std::nullopt;
}

void serve_coordinator(const World& world) {
  RankWorker worker(world, next_message());
  send_to_rank(0, worker.device_name);
  for (std::string message; !(message = next_message()).empty();) {
    worker.start(unpack<Request>(message));
    std::optional<Reply> reply;
    while (!(reply = worker.wait(0.1))) {
      // The only message that can come now is the one that ends the run.
      if (await_message(0)) return;
    }
    send_to_rank(0, pack(*reply));
  }
}

}  // namespace clrun
