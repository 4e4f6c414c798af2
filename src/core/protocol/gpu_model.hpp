#pragma once

#include "core/protocol/device_info.hpp"

namespace clrun {

/// What --profile takes a GPU to be like.
struct GpuModel {
  std::string name;
  uint64_t warp;
  uint64_t sector;  ///< In bytes.
  uint64_t banks;   ///< Of local memory, each of 4 bytes.
  // What a compute unit can hold at once.
  uint64_t most_items;
  uint64_t most_groups;
  uint64_t registers;
  uint64_t local_bytes;
  uint64_t reserved_local_bytes = 1024;  ///< For each work-group.

  [[nodiscard]] std::string text() const;
};

/// Stands for the model that has the device's name, or else for the H100.
constexpr std::string_view default_gpu_model = "default";

/// `name` is that of a GPU, or a warp size for the default one. Any other is refused.
GpuModel gpu_model(std::string_view name, const DeviceInfo& device);

}  // namespace clrun
