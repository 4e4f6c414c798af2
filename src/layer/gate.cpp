#include "layer/gate.hpp"

namespace clrun::layer {

Gate::Gate(cl_context context) : event_(driver.clCreateUserEvent(context, nullptr)) {}

Gate::~Gate() {
  if (event_ == nullptr) return;
  // The driver refuses this if the gate has failed.
  driver.clSetUserEventStatus(event_, CL_COMPLETE);
  driver.clReleaseEvent(event_);
}

void Gate::keep_shut(const std::shared_ptr<Gate>& gate, std::span<const cl_event> events) {
  using Share = std::shared_ptr<Gate>;
  const auto on_end = [](cl_event /*event*/, cl_int status, void* held) {
    const std::unique_ptr<Share> share(static_cast<Share*>(held));
    if (status < CL_COMPLETE) driver.clSetUserEventStatus((*share)->event_, status);
  };
  for (cl_event event : events) {
    auto* const share = new Share(gate);
    if (driver.clSetEventCallback(event, CL_COMPLETE, on_end, share) != CL_SUCCESS) delete share;
  }
}

}  // namespace clrun::layer
