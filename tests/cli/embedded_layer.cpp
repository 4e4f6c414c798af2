// A stand-in for a device of the embedded profile, to be preloaded over PoCL. It says that it rounds towards zero and
// has no long, and it refuses a program that names one.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <string>

#define DRIVERS(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value, size_t* needed) {
  const auto give = [&](const void* answer, size_t bytes) {
    if (needed != nullptr) *needed = bytes;
    if (value != nullptr) std::memcpy(value, answer, std::min(size, bytes));
    return CL_SUCCESS;
  };
  const auto give_text = [&](const char* text) { return give(text, std::strlen(text) + 1); };
  const cl_device_fp_config floats = CL_FP_ROUND_TO_ZERO;
  switch (what) {
    case CL_DEVICE_PROFILE: return give_text("EMBEDDED_PROFILE");
    case CL_DEVICE_EXTENSIONS: return give_text("cl_khr_byte_addressable_store");
    case CL_DEVICE_SINGLE_FP_CONFIG: return give(&floats, sizeof floats);
    default: return DRIVERS(clGetDeviceInfo)(device, what, size, value, needed);
  }
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* status) {
  std::string source = "#define long no long\n#define ulong no ulong\n";
  for (cl_uint i = 0; i < count; ++i) source.append(texts[i], lengths != nullptr ? lengths[i] : std::strlen(texts[i]));
  const char* text = source.c_str();
  return DRIVERS(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
