#include "worker/device/device.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/base/environment.hpp"
#include "core/base/files.hpp"
#include "core/base/scratch.hpp"
#include "core/platform/library.hpp"
#include "core/platform/process.hpp"
#include "worker/device/later_calls.hpp"

namespace clrun {
namespace {

cl_platform_id oclgrind_platform = nullptr;

/// A driver that pip has installed is not registered with the loader, which reads only one folder. That gets a copy
/// with one more entry, which sorts last.
void register_extra_driver() {
  namespace fs = std::filesystem;
  const std::string library = environment("CLRUN_DRIVER");
  if (library.empty() || !environment("OCL_ICD_VENDORS").empty()) return;
  const std::string folder = scratch_folder("vendors");
  const std::string chosen = environment("OPENCL_VENDOR_PATH");
  std::error_code none_there;
  fs::copy(chosen.empty() ? "/etc/OpenCL/vendors" : chosen, folder, none_there);
  write_file(path_in(folder, "~pip.icd"), {library, "\n"});
  set_variable("OCL_ICD_VENDORS", folder);
}

std::vector<cl::Device> all_devices() {
  register_extra_driver();
  // With no driver, or no device behind one, these calls throw.
  std::vector<cl::Platform> platforms;
  std::vector<cl::Device> all;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return all;
  }
  if (oclgrind_platform != nullptr) platforms.emplace_back(oclgrind_platform);
  for (const cl::Platform& platform : platforms) {
    try {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      all.insert(all.end(), devices.begin(), devices.end());
    } catch (const cl::Error&) {
      continue;
    }
  }
  return all;
}

std::string type_name(cl_device_type type) {
  // Oclgrind claims every type, and runs on the CPU.
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

std::vector<DeviceInfo> describe(const std::vector<cl::Device>& devices) {
  std::vector<DeviceInfo> described;
  for (const cl::Device& device : devices) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    const cl_device_fp_config floats = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
    described.push_back({
        .index = described.size(),
        .name = std::string(trim(device.getInfo<CL_DEVICE_NAME>())),
        .type = type_name(device.getInfo<CL_DEVICE_TYPE>()),
        .platform = platform.getInfo<CL_PLATFORM_NAME>(),
        .platform_version = platform.getInfo<CL_PLATFORM_VERSION>(),
        .version = device.getInfo<CL_DEVICE_VERSION>(),
        .driver = device.getInfo<CL_DRIVER_VERSION>(),
        .address_bits = device.getInfo<CL_DEVICE_ADDRESS_BITS>(),
        .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
        .clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
        .memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
        .largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
        .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
        .constant_memory = device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(),
        .cache = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
        .largest_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
        .largest_group_extents = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>(),
        .images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_TRUE,
        .embedded = device.getInfo<CL_DEVICE_PROFILE>() == "EMBEDDED_PROFILE",
        .rounds_to_zero = (floats & CL_FP_ROUND_TO_NEAREST) == 0,
        .flushes_subnormals = (floats & CL_FP_DENORM) == 0,
        .extensions = words_of(device.getInfo<CL_DEVICE_EXTENSIONS>()),
        .features = {},
        .spirv_versions = {},
    });
    describe_later_abilities(device, described.back());
  }
  return described;
}

/// The simulator is not installed as a driver, so that nothing runs on it by chance. This adds it to the devices, last.
void offer_oclgrind() {
  if (std::ranges::any_of(list_devices(), &DeviceInfo::is_oclgrind)) return;
  // Each object of a driver carries its own table of calls, so the loader need not know of it.
  for (const char* folder : {"", "/usr/lib/oclgrind/", "/usr/local/lib/"}) {
    using Lookup = void* (*)(const char*);
    const std::string library = std::string(folder) + "liboclgrind-rt-icd.so";
    const auto lookup = reinterpret_cast<Lookup>(load_function(library.c_str(), "clGetExtensionFunctionAddress"));
    if (lookup == nullptr) continue;
    reinterpret_cast<decltype(&clGetPlatformIDs)>(lookup("clIcdGetPlatformIDsKHR"))(1, &oclgrind_platform, nullptr);
    return;
  }
  raise(Status::no_device, "Oclgrind was not found: sudo apt install oclgrind");
}

}  // namespace

std::vector<DeviceInfo> list_devices() { return describe(all_devices()); }

Device::Device(std::string_view selector, const std::vector<intptr_t>& sharing) {
  if (lowercase(selector).starts_with("oclgrind")) offer_oclgrind();
  const std::vector<cl::Device> devices = all_devices();
  info_ = require_devices(describe(devices), selector).front();
  const cl::Device& device = devices[info_.index];
  std::vector<cl_context_properties> properties = sharing;
  properties.insert(properties.end(),
                    {CL_CONTEXT_PLATFORM,
                     reinterpret_cast<cl_context_properties>(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>())()), 0});
  quirks_ = quirks_of(info_);
  // The loader refuses a platform that it does not know, and then goes by the device.
  const bool is_known = !info_.is_oclgrind() || oclgrind_platform == nullptr;
  const std::optional<size_t> forced = environment_size("CLRUN_STAGING_BYTES");
  const auto open = [=, is_cpu = info_.is_cpu()] {
    auto opened = std::make_shared<Handles>(device, is_known ? properties.data() : nullptr);
    opened->stages = forced || !is_cpu;
    opened->staging_size = forced.value_or(opened->staging_size);
    return opened;
  };
  // A window's context belongs to this thread.
  const bool is_at_once = info_.is_cpu() || !sharing.empty();
  handles_ = std::async(is_at_once ? std::launch::deferred : std::launch::async, open);
  if (is_at_once) handles_.get();
}

Device::~Device() { await_builds(); }

std::shared_future<void> Device::start_build(std::function<void()> build) {
  const auto earlier = quirks_.builds_in_turn && !builds_.empty() ? builds_.back() : std::shared_future<void>();
  return builds_.emplace_back(
      std::async(quirks_.is_simulator ? std::launch::deferred : std::launch::async, [earlier, work = std::move(build)] {
        if (earlier.valid()) earlier.wait();
        work();
      }));
}

void Device::await_builds() {
  for (const std::shared_future<void>& build : std::exchange(builds_, {})) build.wait();
}

std::string Device::identity() const {
  // Drivers take compiler options and much else from variables of their own. Where a cache lies changes nothing.
  static const Strings prefixes{"POCL_",   "CL_",  "OCL_",  "OCLGRIND_", "CUDA_", "__NV",     "AMD_",
                                "GPU_",    "HSA_", "ROC_",  "IGC_",      "NEO",   "Override", "RUSTICL_",
                                "CLOVER_", "CLC_", "MESA_", "MALI_",     "CLVK_"};
  Strings variables = all_variables();
  std::erase_if(variables, [](const std::string& variable) {
    return variable.find("CACHE") < variable.find('=') ||
           std::ranges::none_of(prefixes, [&](const std::string& prefix) { return variable.starts_with(prefix); });
  });
  std::ranges::sort(variables);
  return join({info_.platform_version, info_.name, info_.version, info_.driver, join(variables, "\n"), ""}, "\n");
}

Device::Handles::Handles(const cl::Device& opened, const cl_context_properties* properties)
    : device(opened), context(opened, properties), queue(context, opened, CL_QUEUE_PROFILING_ENABLE) {}

Device::Handles::~Handles() {
  for (const auto& lent : staging) clEnqueueUnmapMemObject(queue(), lent->buffer(), lent->data, 0, nullptr, nullptr);
  clFinish(queue());
}

std::shared_ptr<Staging> Device::Handles::lend_staging() {
  for (const auto& lent : staging) {
    if (lent.use_count() > 1) continue;
    if (lent->transfer() != nullptr) lent->transfer.wait();
    return lent;
  }
  const cl::Buffer buffer(context, CL_MEM_ALLOC_HOST_PTR, staging_size);
  void* data = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, staging_size);
  return staging.emplace_back(std::make_shared<Staging>(Staging{buffer, static_cast<std::byte*>(data), {}}));
}

double wait_for(const cl::Event& event) {
  event.wait();
  if (const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); status < 0)
    throw cl::Error(status, "the command's event");
  return 1e-9 * static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                    event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

}  // namespace clrun
