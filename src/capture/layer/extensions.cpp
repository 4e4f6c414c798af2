#include "capture/layer/extensions.hpp"

#include <array>
#include <atomic>
#include <string_view>
#include <utility>

#include "capture/layer/driver.hpp"
#include "capture/layer/kernels.hpp"

namespace clrun::layer {
namespace {

/// Each takes a kernel, an index and an address.
constexpr std::array<std::string_view, 3> setter_names{"clSetKernelArgMemPointerINTEL", "clSetKernelArgSVMPointerARM",
                                                       "clSetKernelArgDevicePointerEXT"};
using Setter = cl_int (*)(cl_kernel, cl_uint, const void*);

/// The drivers' own that have been asked for. A function cannot carry which it stands for, so each has one of its own.
std::array<std::atomic<Setter>, 16> drivers_setters;

template <size_t slot>
cl_int set_through_extension(cl_kernel kernel, cl_uint index, const void* address) {
  const cl_int status = drivers_setters[slot].load()(kernel, index, address);
  const std::shared_ptr<KernelFacts> facts = facts_of(kernel);
  if (status == CL_SUCCESS && facts && index < facts->arguments.size()) facts->arguments[index] = {};
  return status;
}

template <size_t... slots>
constexpr std::array<Setter, sizeof...(slots)> own_setters(std::index_sequence<slots...> /*all*/) {
  return {set_through_extension<slots>...};
}

void* watched(void* function, const char* name) {
  if (function == nullptr || std::ranges::count(setter_names, name) == 0) return function;
  const auto setter = reinterpret_cast<Setter>(function);
  for (size_t slot = 0; slot < drivers_setters.size(); ++slot) {
    Setter held = nullptr;
    if (drivers_setters[slot].compare_exchange_strong(held, setter) || held == setter)
      return reinterpret_cast<void*>(own_setters(std::make_index_sequence<drivers_setters.size()>())[slot]);
  }
  return function;
}

void* find_for_platform(cl_platform_id platform, const char* name) {
  return watched(driver.clGetExtensionFunctionAddressForPlatform(platform, name), name);
}

void* find_for_any(const char* name) { return watched(driver.clGetExtensionFunctionAddress(name), name); }

}  // namespace

void watch_extensions(cl_icd_dispatch& calls) {
  calls.clGetExtensionFunctionAddressForPlatform = find_for_platform;
  calls.clGetExtensionFunctionAddress = find_for_any;
}

}  // namespace clrun::layer
