#pragma once

// The one header that includes OpenCL. Only this folder's .cpp files may include it.

// Debian 12's bindings do not compile with a later target, and Oclgrind hangs in the 2.0 call for a queue.
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#ifdef CLRUN_LOADS_OPENCL
#include "worker/device/loaded_opencl.hpp"
#endif
#include <CL/opencl.hpp>

#include "worker/device/device.hpp"
#include "worker/device/memory.hpp"
#include "worker/device/program.hpp"

namespace clrun {

/// Pinned host memory, through which large transfers run several times faster.
struct Staging {
  cl::Buffer buffer;
  std::byte* data = nullptr;
  cl::Event transfer;  ///< The last that used it.
};

struct Device::Handles {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  /// Whether buffers are reached through Staging. They are on a device with memory of its own, and on any device if
  /// $CLRUN_STAGING_BYTES gives the size of a piece.
  bool stages = false;
  size_t staging_size = size_t{16} << 20;
  std::vector<std::shared_ptr<Staging>> staging;

  Handles(const cl::Device& opened, const cl_context_properties* properties);
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles();

  /// Staging memory that nobody else holds. Pinning is slow, so it is made once and lent again.
  std::shared_ptr<Staging> lend_staging();
};

struct Memory::Handle {
  cl::Memory argument;             ///< What a kernel is given.
  cl::Memory whole;                ///< With the guard zones.
  size_t offset = 0;               ///< Of the elements in `whole`.
  const std::byte* svm = nullptr;  ///< Where they are, if a kernel is given that instead.
};

struct Kernel::Handle {
  Device::Handles& cl;
  cl::Kernel kernel;
  /// Each gives one to a kernel, and keeps it alive.
  std::map<size_t, std::function<void(cl::Kernel&)>> arguments;
  std::map<size_t, size_t> local_sizes;
};

/// Waits for a command and returns the seconds that it ran for. Some drivers report its failure only through the event.
double wait_for(const cl::Event& event);

/// With a `buffer`, the image has no memory of its own. What the device cannot make is an error that names the limit.
cl::Memory make_image(const Device::Handles& cl, const Shape& shape, const Placement& placement,
                      const cl::Memory& buffer);
std::unique_ptr<Memory> allocate_image(Device& device, const Layout& layout, const Placement& placement);
cl_mem_flags flags_for(Access access);

}  // namespace clrun
