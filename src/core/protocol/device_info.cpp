#include "core/protocol/device_info.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace clrun {

std::vector<DeviceInfo> devices_matching(const std::vector<DeviceInfo>& devices, std::string_view selector) {
  const std::string wanted = lowercase(trim(selector));
  const auto those = [&](const auto& matches) {
    std::vector<DeviceInfo> found;
    std::ranges::copy_if(devices, std::back_inserter(found), matches);
    return found;
  };
  const auto mentions = [&](const std::string& text) { return lowercase(text).find(wanted) != std::string::npos; };

  if (wanted == "all") return devices;
  if (wanted.empty()) {
    const std::vector<DeviceInfo> gpus = devices_matching(devices, "gpu");
    return gpus.empty() ? devices : gpus;
  }
  if (contains({"cpu", "gpu", "accelerator"}, wanted))
    return those([&](const DeviceInfo& device) { return device.type == wanted; });
  // A short number is an index. A longer one, such as 4090, is part of a name.
  if (wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos) {
    return those([&](const DeviceInfo& device) { return device.index == std::stoul(wanted); });
  }
  const std::vector<DeviceInfo> by_name = those([&](const DeviceInfo& device) { return mentions(device.name); });
  return by_name.empty() ? those([&](const DeviceInfo& device) {
    return mentions(device.platform + " " + device.platform_version);
  })
                         : by_name;
}

std::vector<DeviceInfo> require_devices(const std::vector<DeviceInfo>& devices, std::string_view selector) {
  if (devices.empty()) {
    raise(Status::no_device,
          "no OpenCL device was found. Install a driver: your GPU vendor's, or for the CPU one of\n"
          "    sudo apt install pocl-opencl-icd\n"
          "    pip install 'clrun[intel]'          (if clrun came from pip)\n"
          "If PoCL is installed, see that it can write to its cache folder, ~/.cache/pocl or $POCL_CACHE_DIR.");
  }
  std::vector<DeviceInfo> found = devices_matching(devices, selector);
  if (found.empty()) {
    raise(Status::no_device, "no device matches '{}'; the devices are\n{}", selector,
          join(devices, "\n", [](const DeviceInfo& device) {
            return fmt::format("    {}  {}  {}", device.index, device.type, device.name);
          }));
  }
  return found;
}

std::string driver_text(std::string_view device, std::string_view driver) {
  return fmt::format("{}, driver {}", trim(device), trim(driver));
}

}  // namespace clrun
