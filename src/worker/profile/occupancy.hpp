#pragma once

#include "core/protocol/case_outcome.hpp"
#include "core/protocol/gpu_model.hpp"

namespace clrun {

/// How many warps a compute unit can hold at once.
struct Occupancy {
  uint64_t warps = 0;
  uint64_t most_warps = 0;
  std::string limit;  ///< What keeps it from more; empty if nothing does.
  std::string cure;
  bool knows_registers = false;

  [[nodiscard]] double share() const { return static_cast<double>(warps) / static_cast<double>(most_warps); }
  [[nodiscard]] std::string text() const;
};

Occupancy occupancy_of(const GpuModel& model, uint64_t group_size, const Resources& resources);

}  // namespace clrun
