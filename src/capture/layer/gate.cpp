#include "capture/layer/gate.hpp"

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

namespace clrun::layer {
namespace {

struct ShutGates {
  std::mutex mutex;
  std::vector<std::shared_ptr<Gate>> oldest_first;  ///< A gate that fails may fail what a later one awaits.
  bool are_watched = false;
};

ShutGates& shut_gates() {
  static auto* const all = new ShutGates;
  return *all;
}

/// A driver may shut down while gates are shut.
std::atomic<bool> is_exiting = false;

void watch_gates() {
  for (bool goes_on = true; goes_on && !is_exiting; std::this_thread::sleep_for(std::chrono::microseconds(200))) {
    Gate::look_at_all();
    const std::scoped_lock lock(shut_gates().mutex);
    goes_on = shut_gates().are_watched = !shut_gates().oldest_first.empty();
  }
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

bool Gate::follow() const {
  const auto failed = std::ranges::find_if(awaited_, has_failed);
  if (failed != awaited_.end()) driver.clSetUserEventStatus(event_, status_of(*failed));
  return failed != awaited_.end() ||
         std::ranges::all_of(awaited_, [](cl_event event) { return status_of(event) == CL_COMPLETE; });
}

void Gate::keep_shut(const std::shared_ptr<Gate>& gate, std::span<const cl_event> events) {
  [[maybe_unused]] static const int is_registered = std::atexit([] { is_exiting = true; });
  gate->awaited_.assign(events.begin(), events.end());
  for (cl_event event : events) driver.clRetainEvent(event);
  const std::scoped_lock lock(shut_gates().mutex);
  shut_gates().oldest_first.push_back(gate);
  if (!std::exchange(shut_gates().are_watched, true)) std::thread(watch_gates).detach();
}

void Gate::look_at_all() {
  std::unique_lock lock(shut_gates().mutex);
  std::vector<std::shared_ptr<Gate>> gates = shut_gates().oldest_first;
  lock.unlock();
  for (std::shared_ptr<Gate>& gate : gates) {
    if (!gate->follow()) continue;
    lock.lock();
    std::erase(shut_gates().oldest_first, gate);
    lock.unlock();
    gate.reset();
  }
}

}  // namespace clrun::layer
