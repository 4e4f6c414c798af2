#pragma once

#include <span>

#include "capture/layer/kernels.hpp"
#include "capture/layer/memory.hpp"
#include "capture/layer/queues.hpp"

namespace clrun::layer {

/// A launch that the program asks for.
struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  std::span<const size_t> offset, global, local;  ///< Empty for a null pointer.
  std::span<const cl_event> waits;

  cl_int enqueue(std::span<const cl_event> after, cl_event* event) const {
    return driver.clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(global.size()), offset.data(),
                                         global.data(), local.data(), static_cast<cl_uint>(after.size()), after.data(),
                                         event);
  }
};

struct Description {
  spool::Launch launch;
  std::vector<LiveMemory> memories;  ///< Those of the launch.
};

/// All but what counts launches: the number, the kernel's key, and whether it is its program's first.
Description describe(const LaunchCall& call, const KernelFacts& kernel, const QueueFacts& queue);

}  // namespace clrun::layer
