#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "capture/layer/driver.hpp"

// Every queue is made to time its commands. If the program has not asked for that, it cannot tell.

namespace clrun::layer {

struct QueueFacts {
  cl_context context;
  cl_device_id device;
  bool hides_profiling;
  std::vector<cl_queue_properties> properties;  ///< As they were given.
  /// Keeps another thread's launch from coming between one that is kept and the copies of its memory.
  std::shared_ptr<std::recursive_mutex> launching = std::make_shared<std::recursive_mutex>();
};

/// Null if it is not known.
std::shared_ptr<QueueFacts> facts_of(cl_command_queue queue);

void watch_queues(cl_icd_dispatch& calls);

}  // namespace clrun::layer
