#include "layer/layer.hpp"

#include <cstring>

#include "layer/events.hpp"
#include "layer/kernels.hpp"
#include "layer/launches.hpp"
#include "layer/listener.hpp"
#include "layer/memory.hpp"
#include "layer/programs.hpp"
#include "layer/queues.hpp"
#include "layer/timing.hpp"

namespace clrun::layer {

const cl_icd_dispatch& start(const cl_icd_dispatch& next, size_t entries) {
  static cl_icd_dispatch calls;
  std::memcpy(&driver, &next, std::min(entries * sizeof(void*), sizeof driver));
  calls = driver;
  if (!find_listener()) return calls;
  for (const auto watch :
       {watch_programs, watch_kernels, watch_memory, watch_queues, watch_events, watch_times, watch_launches})
    watch(calls);
  return calls;
}

}  // namespace clrun::layer
