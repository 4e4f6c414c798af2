#include "core/protocol/gpu_model.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace clrun {
namespace {

/// From the vendors' programming guides. The H200 has the chip of the H100.
const std::vector<GpuModel>& known_models() {
  static const std::vector<GpuModel> all{
      {"H100", 32, 32, 32, 2048, 32, 65536, 228 << 10},    {"H200", 32, 32, 32, 2048, 32, 65536, 228 << 10},
      {"A100", 32, 32, 32, 2048, 32, 65536, 164 << 10},    {"RTX3090", 32, 32, 32, 1536, 16, 65536, 100 << 10},
      {"RTX4090", 32, 32, 32, 1536, 24, 65536, 100 << 10}, {"MI250", 64, 64, 32, 2048, 32, 131072, 64 << 10, 0}};
  return all;
}

std::string without_spaces(std::string_view name) { return join(words_of(lowercase(name)), ""); }

}  // namespace

std::string GpuModel::text() const {
  return fmt::format("{}, with warps of {}, sectors of {} bytes and {} banks of 4 bytes", name, warp, sector, banks);
}

GpuModel gpu_model(std::string_view name, const DeviceInfo& device) {
  const bool is_size = contains({"4", "8", "16", "32", "64"}, name);
  const bool is_named = !is_size && name != default_gpu_model;
  const auto found = std::ranges::find_if(known_models(), [&](const GpuModel& model) {
    const std::string own = lowercase(model.name);
    if (is_named) return without_spaces(name) == own;
    // An A1000 is no A100.
    const std::string whole = without_spaces(device.name);
    return whole.find(own) != std::string::npos && whole.find(own + "0") == std::string::npos;
  });
  if (is_named && found == known_models().end())
    refuse("--profile={}: name one of {}, or a warp size of 4, 8, 16, 32 or 64", name, join(names_of(known_models())));
  GpuModel model = found == known_models().end() ? known_models()[0] : *found;
  if (is_size) model.warp = std::stoul(std::string(name));
  return model;
}

}  // namespace clrun
