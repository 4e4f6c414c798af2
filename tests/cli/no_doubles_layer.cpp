// To be preloaded over a driver. It hides the doubles of every device whose name does not start with DOUBLES_ON.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value, size_t* needed) {
  const auto ask = reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(RTLD_NEXT, "clGetDeviceInfo"));
  const cl_int status = ask(device, what, size, value, needed);
  if (status != CL_SUCCESS || what != CL_DEVICE_EXTENSIONS || value == nullptr) return status;

  std::array<char, 256> name{};
  ask(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
  const char* spared = std::getenv("DOUBLES_ON");
  char* extension = std::strstr(static_cast<char*>(value), "cl_khr_fp64");
  if (extension != nullptr && (spared == nullptr || !std::string_view(name.data()).starts_with(spared)))
    *extension = 'x';
  return status;
}
