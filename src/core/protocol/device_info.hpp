#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/text.hpp"

namespace clrun {

struct DeviceInfo {
  size_t index = 0;       ///< Over all platforms.
  std::string host = {};  ///< Empty for this machine.
  std::string name;
  std::string type;  ///< "gpu", "cpu", "accelerator" or "other".
  std::string platform;
  std::string platform_version;
  std::string version;
  std::string driver;
  uint64_t address_bits = 64;
  uint64_t compute_units = 0;
  uint64_t clock_mhz = 0;
  uint64_t memory = 0;
  uint64_t largest_buffer = 0;
  uint64_t local_memory = 0;
  uint64_t constant_memory = 0;
  uint64_t cache = 0;
  uint64_t largest_group = 0;
  std::vector<size_t> largest_group_extents;
  bool images = false;
  bool svm = false;
  bool uneven_groups = false;
  bool embedded = false;  ///< It has the embedded profile.
  // Its arithmetic on floats.
  bool rounds_to_zero = false;
  bool flushes_subnormals = false;
  Strings extensions;
  Strings features;        ///< Of OpenCL C: "__opencl_c_fp64"
  Strings spirv_versions;  ///< "1.2"

  [[nodiscard]] bool is_cpu() const { return type == "cpu"; }

  [[nodiscard]] bool is_oclgrind() const { return platform == "Oclgrind"; }
  [[nodiscard]] bool has_long() const { return !embedded || has("cles_khr_int64") || has("__opencl_c_int64"); }
  [[nodiscard]] bool has(std::string_view requirement) const {
    return requirement == "images" ? images : contains(extensions, requirement) || contains(features, requirement);
  }
};

/// The devices that a --device value means, best first. An empty one means any, GPUs first.
std::vector<DeviceInfo> devices_matching(const std::vector<DeviceInfo>& devices, std::string_view selector);

/// Like devices_matching(), but finding none is an error that lists what there is.
std::vector<DeviceInfo> require_devices(const std::vector<DeviceInfo>& devices, std::string_view selector);

/// What a binary is made for: "NVIDIA H100, driver 580.65"
std::string driver_text(std::string_view device, std::string_view driver);

}  // namespace clrun
