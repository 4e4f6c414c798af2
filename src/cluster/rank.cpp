#include "cluster/rank.hpp"

#include "pool/pool.hpp"
#include "protocol/encoding.hpp"

namespace clrun {
namespace {

std::string next_letter() {
  for (;;) {
    if (std::optional<Letter> letter = await_letter(1)) return std::move(letter->bytes);
  }
}

}  // namespace

Station::Station(const World& world, const std::string& selector) : executor_(1), selector_(selector) {
  Request request;
  request.task = Task::list_devices;
  const std::vector<DeviceInfo> devices = devices_matching(Pool(executor_).ask(request).devices, selector);
  if (devices.empty()) return;
  const DeviceInfo& own = devices[world.rank_on_host % devices.size()];
  device_name = own.name;
  device_index_ = std::to_string(own.index);
}

void Station::start(Request request) {
  if (request.device == selector_ && !device_name.empty() && !request.settings.sanitize) request.device = device_index_;
  executor_.start(0, request);
}

std::optional<Reply> Station::wait(double seconds) {
  std::optional<Executor::Finished> finished = executor_.wait(seconds);
  return finished ? std::optional(std::move(finished->reply)) : std::nullopt;
}

void serve_coordinator(const World& world) {
  Station station(world, next_letter());
  send_letter(0, station.device_name);
  for (std::string letter; !(letter = next_letter()).empty();) {
    station.start(unpack<Request>(letter));
    std::optional<Reply> reply;
    while (!(reply = station.wait(0.1))) {
      // The only letter that can come now is the one that ends the run.
      if (await_letter(0)) return;
    }
    send_letter(0, pack(*reply));
  }
}

}  // namespace clrun
