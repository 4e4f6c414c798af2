#include "worker/profile/occupancy.hpp"

#include <algorithm>
#include <array>

namespace clrun {

std::string Occupancy::text() const {
  return fmt::format("{}{:.0f}%, {} of {} warps on a compute unit{}{}", knows_registers ? "" : "at most ",
                     100 * share(), warps, most_warps, limit.empty() ? "" : ", limited by " + limit,
                     knows_registers ? "" : "; the driver does not tell of registers");
}

Occupancy occupancy_of(const GpuModel& model, uint64_t group_size, const Resources& resources) {
  // As NVIDIA's GPUs hand them out.
  constexpr uint64_t register_step = 8;
  constexpr uint64_t schedulers = 4;

  const auto round_up = [](uint64_t number, uint64_t step) { return (number + step - 1) / step * step; };
  const uint64_t warps_each = round_up(group_size, model.warp) / model.warp;
  const uint64_t most_warps = model.most_items / model.warp;
  const uint64_t warps_by_registers =
      model.registers / schedulers /
      (std::max(round_up(resources.registers, register_step), uint64_t{1}) * model.warp) * schedulers;

  struct Limit {
    uint64_t groups;
    const char* name;
    const char* cure;
  };
  const std::array limits{
      Limit{most_warps / warps_each, "the size of a work-group",
            "choose a size that divides what a compute unit holds"},
      Limit{warps_by_registers / warps_each, "registers", "keep fewer values in each item at once"},
      Limit{model.local_bytes / std::max<uint64_t>(resources.local_bytes + model.reserved_local_bytes, 1),
            "local memory", "use smaller tiles, or more items for each"},
      Limit{model.most_groups, "the number of work-groups that fit", "use larger work-groups"}};
  const Limit& least = *std::ranges::min_element(limits, {}, &Limit::groups);
  const uint64_t warps = least.groups * warps_each;
  return {warps, most_warps, warps == most_warps ? "" : least.name, least.cure, resources.registers > 0};
}

}  // namespace clrun
