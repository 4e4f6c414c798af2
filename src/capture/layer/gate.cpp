#include "capture/layer/gate.hpp"

#include <functional>
#include <mutex>

namespace clrun::layer {
namespace {

struct ShutGates {
  std::mutex mutex;
  std::vector<std::weak_ptr<Gate>> oldest_first;  ///< A gate that fails may fail what a later one awaits.
};

ShutGates& shut_gates() {
  static auto* const all = new ShutGates;
  return *all;
}

}  // namespace

Gate::Gate(cl_context context) : event_(driver.clCreateUserEvent(context, nullptr)) {}

Gate::~Gate() {
  if (event_ == nullptr) return;
  // The driver refuses this if the gate has failed.
  driver.clSetUserEventStatus(event_, CL_COMPLETE);
  driver.clReleaseEvent(event_);
  for (cl_event event : awaited_) driver.clReleaseEvent(event);
}

void Gate::follow(cl_int status) const {
  if (status < CL_COMPLETE) driver.clSetUserEventStatus(event_, status);
}

void Gate::keep_shut(const std::shared_ptr<Gate>& gate, std::span<const cl_event> events) {
  gate->awaited_.assign(events.begin(), events.end());
  for (cl_event event : events) driver.clRetainEvent(event);
  {
    const std::scoped_lock lock(shut_gates().mutex);
    std::erase_if(shut_gates().oldest_first, std::mem_fn(&std::weak_ptr<Gate>::expired));
    shut_gates().oldest_first.push_back(gate);
  }

  using Share = std::shared_ptr<Gate>;
  const auto on_end = [](cl_event event, cl_int told, void* held) {
    const std::unique_ptr<Share> share(static_cast<Share*>(held));
    (*share)->follow(outcome_of(event, told));
  };
  for (cl_event event : events) {
    auto* const share = new Share(gate);
    if (driver.clSetEventCallback(event, CL_COMPLETE, on_end, share) != CL_SUCCESS) delete share;
  }
}

void Gate::look_for_failures() {
  std::unique_lock lock(shut_gates().mutex);
  const std::vector<std::weak_ptr<Gate>> gates = shut_gates().oldest_first;
  lock.unlock();
  for (const std::weak_ptr<Gate>& each : gates) {
    if (const std::shared_ptr<Gate> gate = each.lock()) {
      for (cl_event event : gate->awaited_) gate->follow(status_of(event));
    }
  }
}

}  // namespace clrun::layer
