#include "capture/layer/events.hpp"

#include <atomic>

#include "capture/layer/gate.hpp"
#include "capture/layer/queues.hpp"
#include "capture/layer/tracked.hpp"

namespace clrun::layer {
namespace {

struct StandIn {
  cl_event launch;
};

auto& stand_ins() { return tracked<cl_event, StandIn>(); }

std::atomic<int64_t> open_user_events = 0;

cl_event meant_by(cl_event event) {
  const std::shared_ptr<StandIn> stand_in = stand_ins().find(event);
  return stand_in ? stand_in->launch : event;
}

cl_int retain_event(cl_event event) {
  stand_ins().retain(event);
  return driver.clRetainEvent(event);
}

cl_int release_event(cl_event event) {
  if (const std::shared_ptr<StandIn> last = stand_ins().release(event)) driver.clReleaseEvent(last->launch);
  return driver.clReleaseEvent(event);
}

cl_int get_event_info(cl_event event, cl_event_info question, size_t size, void* answer, size_t* needed) {
  cl_event launch = meant_by(event);
  const cl_int status =
      driver.clGetEventInfo(question == CL_EVENT_COMMAND_TYPE ? launch : event, question, size, answer, needed);
  if (status != CL_SUCCESS || launch == event || question != CL_EVENT_COMMAND_EXECUTION_STATUS || answer == nullptr)
    return status;
  // A launch runs until its copy is done.
  cl_int& progress = *static_cast<cl_int*>(answer);
  const cl_int own = status_of(launch);
  if (progress != CL_COMPLETE && own != CL_COMPLETE) progress = own;
  if (progress > CL_COMPLETE && own == CL_COMPLETE) progress = CL_RUNNING;
  return status;
}

cl_int get_profiling_info(cl_event event, cl_profiling_info question, size_t size, void* answer, size_t* needed) {
  const std::shared_ptr<QueueFacts> queue =
      facts_of(value_from<cl_command_queue>(driver.clGetEventInfo, event, cl_event_info{CL_EVENT_COMMAND_QUEUE}));
  if (queue && queue->hides_profiling) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return driver.clGetEventProfilingInfo(meant_by(event), question, size, answer, needed);
}

/// The program may release its event before the callback asks about it.
cl_int set_callback(cl_event event, cl_int moment, void (*notify)(cl_event, cl_int, void*), void* data) {
  if (notify == nullptr || meant_by(event) == event) return driver.clSetEventCallback(event, moment, notify, data);
  using Call = std::pair<decltype(notify), void*>;
  const auto pass_on = [](cl_event own, cl_int progress, void* held) {
    const std::unique_ptr<Call> call(static_cast<Call*>(held));
    call->first(own, progress, call->second);
    release_event(own);
  };
  retain_event(event);
  auto* const call = new Call(notify, data);
  const cl_int status = driver.clSetEventCallback(event, moment, pass_on, call);
  if (status == CL_SUCCESS) return status;
  delete call;
  release_event(event);
  return status;
}

cl_event create_user_event(cl_context context, cl_int* status) {
  cl_event event = driver.clCreateUserEvent(context, status);
  if (event != nullptr) ++open_user_events;
  return event;
}

cl_int set_user_event(cl_event event, cl_int progress) {
  const cl_int status = driver.clSetUserEventStatus(event, progress);
  if (status == CL_SUCCESS) --open_user_events;
  Gate::look_at_all();
  return status;
}

}  // namespace

void let_stand_in(cl_event copy, cl_event launch) { stand_ins().add(copy, {launch}); }

bool has_open_user_events() { return open_user_events > 0; }

void watch_events(cl_icd_dispatch& calls) {
  calls.clRetainEvent = retain_event;
  calls.clReleaseEvent = release_event;
  calls.clGetEventInfo = get_event_info;
  calls.clGetEventProfilingInfo = get_profiling_info;
  calls.clSetEventCallback = set_callback;
  calls.clCreateUserEvent = create_user_event;
  calls.clSetUserEventStatus = set_user_event;
}

}  // namespace clrun::layer
