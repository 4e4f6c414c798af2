#include "worker/sanitize/budget.hpp"

#include <algorithm>
#include <numeric>

namespace clrun {
namespace {

constexpr uint64_t most_fuel = clrun_most_fuel;
constexpr uint64_t least_fuel = 1 << 12;

/// Runs some groups, or all, with more fuel for as long as the few items that need it can have it.
CopyLaunch::Run run_fuelled(CopyLaunch& launch, const std::vector<uint64_t>& sample, uint64_t& fuel, uint64_t most_work,
                            uint64_t cells) {
  for (;;) {
    CopyLaunch::Run run = launch.run(sample, static_cast<uint32_t>(fuel), most_work, cells);
    const uint64_t more =
        run.stopped_items == 0 || run.work > most_work ? 0 : std::min(most_fuel, most_work / run.stopped_items);
    if (more < 2 * fuel) return run;
    fuel = more;
  }
}

/// Groups that wait for others mostly wait for earlier ones.
std::vector<uint64_t> first_groups(uint64_t count) {
  std::vector<uint64_t> groups(count);
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

}  // namespace

Examination examine(CopyLaunch& launch, uint64_t most_work, bool may_wait) {
  const Groups& groups = launch.groups();
  const uint64_t count = groups.count();
  const uint64_t size = groups.items_in_each();
  // Two groups may take all that a small launch may, and half of that in one that is too large anyway.
  const uint64_t for_two = count <= 4 ? most_work : most_work / 2;
  uint64_t fuel = std::clamp(for_two / (std::min<uint64_t>(count, 2) * size), least_fuel, most_fuel);
  Examination result;
  const auto take = [&](const CopyLaunch::Run& run, uint64_t groups_run) {
    result.faults.insert(result.faults.end(), run.faults.begin(), run.faults.end());
    result.share = static_cast<double>(groups_run) / static_cast<double>(count);
    result.is_cut_short = run.stopped_items > 0 || run.has_parted;
  };

  // The first and the last group tell what the others will take.
  uint64_t work_of_each = size;
  uint64_t cells_of_each = 2 * size;
  const bool probes = count > 2 && !may_wait && launch.can_be_sampled();
  if (probes) {
    const CopyLaunch::Run ends = run_fuelled(launch, groups.sample(2), fuel, for_two, 2 * cells_of_each);
    take(ends, 2);
    result.work += ends.work;
    work_of_each = std::max(size, ends.work / 2);
    cells_of_each = ends.used_cells > 0 ? ends.used_cells : work_of_each;
  }
  if (count <= 2 || work_of_each <= most_work / count) {
    // Two groups are the least that is checked, so their run always counts.
    const CopyLaunch::Run whole =
        run_fuelled(launch, {}, fuel, count <= 2 ? 2 * most_work : most_work, count * cells_of_each);
    result.work += std::min(whole.work, most_work);
    if (whole.work <= most_work || count <= 2) {
      take(whole, count);
      return result;
    }
    work_of_each = std::max(work_of_each, 4 * most_work / count);
  }
  if (!launch.can_be_sampled()) refuse("the launch is large and has uneven work-groups, so it cannot be sampled");

  // The corners are worth more than a sample's usual work.
  constexpr uint64_t with_corners = 8;
  const uint64_t affordable =
      std::max(budget::sample / work_of_each, std::min(with_corners, most_work / 4 / work_of_each));
  const uint64_t wanted = std::min({std::max<uint64_t>(affordable, 2), count, uint64_t{clrun_most_sampled}});
  if (probes && wanted == 2) return result;
  const CopyLaunch::Run some = launch.run(may_wait ? first_groups(wanted) : groups.sample(wanted),
                                          static_cast<uint32_t>(fuel), most_work, wanted * cells_of_each);
  result.work += std::min(some.work, most_work);
  if (some.work <= most_work) take(some, wanted);
  if (result.share == 0) take(launch.run(first_groups(1), static_cast<uint32_t>(fuel), UINT64_MAX, cells_of_each), 1);
  return result;
}

Examination examine_all(CopyLaunch& launch) {
  CopyLaunch::Run run = launch.run({}, CopyLaunch::unlimited, UINT64_MAX, UINT32_MAX);
  return {std::move(run.faults), 0, 1, run.has_parted};
}

}  // namespace clrun
