#include "capture/layer/queues.hpp"

#include <algorithm>

#include "capture/layer/tracked.hpp"

namespace clrun::layer {
namespace {

auto& queues() { return tracked<cl_command_queue, QueueFacts>(); }

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* status) {
  return queues().add(driver.clCreateCommandQueue(context, device, flags | profiling, status),
                      {context, device, (flags & profiling) == 0, {}});
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* properties, cl_int* status) {
  std::vector<cl_queue_properties> given;
  std::vector<cl_queue_properties> changed{CL_QUEUE_PROPERTIES, 0};
  for (const cl_queue_properties* pair = properties; pair != nullptr && pair[0] != 0; pair += 2) {
    given.insert(given.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      changed[1] = pair[1];
    } else {
      changed.insert(changed.end(), pair, pair + 2);
    }
  }
  if (properties != nullptr) given.push_back(0);
  changed.push_back(0);
  const bool hides_profiling = (changed[1] & (profiling | CL_QUEUE_ON_DEVICE)) == 0;
  changed[1] |= profiling;
  return queues().add(
      driver.clCreateCommandQueueWithProperties(context, device, hides_profiling ? changed.data() : properties, status),
      {context, device, hides_profiling, given});
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info question, size_t size, void* answer,
                      size_t* needed) {
  const std::shared_ptr<QueueFacts> facts = facts_of(queue);
  const bool hides = facts && facts->hides_profiling;
  if (hides && question == CL_QUEUE_PROPERTIES_ARRAY &&
      driver.clGetCommandQueueInfo(queue, question, 0, nullptr, nullptr) == CL_SUCCESS) {
    const size_t bytes = facts->properties.size() * sizeof(cl_queue_properties);
    if (answer != nullptr && size < bytes) return CL_INVALID_VALUE;
    if (answer != nullptr) std::ranges::copy(facts->properties, static_cast<cl_queue_properties*>(answer));
    if (needed != nullptr) *needed = bytes;
    return CL_SUCCESS;
  }
  const cl_int status = driver.clGetCommandQueueInfo(queue, question, size, answer, needed);
  if (hides && question == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && answer != nullptr)
    *static_cast<cl_command_queue_properties*>(answer) &= ~profiling;
  return status;
}

}  // namespace

std::shared_ptr<QueueFacts> facts_of(cl_command_queue queue) { return queues().find(queue); }

void watch_queues(cl_icd_dispatch& calls) {
  calls.clCreateCommandQueue = create_queue;
  calls.clCreateCommandQueueWithProperties = create_queue_with_properties;
  calls.clGetCommandQueueInfo = get_queue_info;
  count_references<cl_command_queue, QueueFacts, &cl_icd_dispatch::clRetainCommandQueue,
                   &cl_icd_dispatch::clReleaseCommandQueue>(calls);
}

}  // namespace clrun::layer
