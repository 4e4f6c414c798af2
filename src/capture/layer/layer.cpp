#include "capture/layer/layer.hpp"

#include <cstring>

#include "capture/layer/events.hpp"
#include "capture/layer/extensions.hpp"
#include "capture/layer/kernels.hpp"
#include "capture/layer/launches.hpp"
#include "capture/layer/listener.hpp"
#include "capture/layer/memory.hpp"
#include "capture/layer/programs.hpp"
#include "capture/layer/queues.hpp"
#include "capture/layer/timing.hpp"

namespace clrun::layer {

const cl_icd_dispatch& start(const cl_icd_dispatch& next, size_t entries) {
  static cl_icd_dispatch calls;
  std::memcpy(&driver, &next, std::min(entries * sizeof(void*), sizeof driver));
  calls = driver;
  if (!find_listener()) return calls;
  for (const auto watch : {watch_programs, watch_kernels, watch_memory, watch_queues, watch_events, watch_times,
                           watch_launches, watch_extensions})
    watch(calls);
  return calls;
}

}  // namespace clrun::layer
