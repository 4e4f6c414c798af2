#include "worker/profile/count_launch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/hash.hpp"

namespace clrun {
namespace {

// In events, and never in seconds, so that a profile repeats.
constexpr uint64_t for_whole_launch = 1 << 26;
constexpr uint64_t for_some_groups = 1 << 24;
constexpr uint64_t for_some_warps = 1 << 20;

uint64_t total_of(const std::vector<uint64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), uint64_t{0});
}

/// One from each of `wanted` equal stretches, so that they stand for all. The sanitizer's sample favours borders.
std::vector<uint64_t> spread_over(uint64_t count, uint64_t wanted) {
  std::vector<uint64_t> groups;
  for (uint64_t i = 0; i < wanted; ++i) {
    const uint64_t first = count * i / wanted;
    groups.push_back(first + mix(count, i) % (count * (i + 1) / wanted - first));
  }
  return groups;
}

/// Sets the chances of the accesses or of the steps, and returns how many of them are expected. If not all fit, each
/// site gets an equal part of a sample, so that the rare ones are still seen whole.
uint64_t set_chances(const std::vector<uint64_t>& counts, bool of_steps, uint64_t room,
                     std::vector<uint32_t>& chances) {
  std::vector<size_t> counters;
  uint64_t total = 0;
  for (size_t counter = of_steps ? 1 : 0; counter < counts.size(); counter += 2) {
    counters.push_back(counter);
    total += counts[counter];
  }
  const uint64_t budget = total <= room ? total : std::min(for_some_warps, room / 2);
  std::ranges::stable_sort(counters, {}, [&](size_t counter) { return counts[counter]; });
  uint64_t left = budget;
  for (size_t i = 0; i < counters.size(); ++i) {
    const uint64_t count = counts[counters[i]];
    const uint64_t part = total <= room ? count : std::min(count, left / (counters.size() - i));
    chances[counters[i]] = part == count ? UINT32_MAX : static_cast<uint32_t>((part << 32U) / count);
    left -= part;
  }
  return budget;
}

}  // namespace

std::vector<uint64_t> groups_to_count(TracedLaunch& traced) {
  constexpr uint64_t fewest = 2;
  const uint64_t count = traced.groups().count();
  if (count <= fewest || !traced.can_be_sampled()) return {};
  const uint64_t each = std::max(total_of(traced.run(plan_for(clrun_counts), {0, count / 2}).counts) / 2,
                                 traced.groups().items_in_each());
  if (each <= for_whole_launch / count) return {};
  return spread_over(count, std::clamp<uint64_t>(for_some_groups / each, fewest, clrun_most_sampled));
}

LaunchCounts count_launch(TracedLaunch& traced, const GpuModel& model, bool counts_all) {
  const std::vector<uint64_t> groups = counts_all ? std::vector<uint64_t>() : groups_to_count(traced);
  const Recording counted = traced.run(plan_for(clrun_counts), groups);

  ClrunTrace plan = plan_for(clrun_samples);
  plan.warp = static_cast<uint32_t>(model.warp);
  std::vector<uint32_t> chances(counted.counts.size());
  const uint64_t room = traced.largest_log();
  uint64_t expected = set_chances(counted.counts, false, room * 3 / 4, chances);
  expected += set_chances(counted.counts, true, room * 7 / 8 - expected, chances);
  // A sample may come out larger, and so may a kernel that waits or races.
  plan.log_room = static_cast<uint32_t>(std::min(room, 2 * expected + 4096));
  Recording sampled = traced.run(plan, groups, chances);

  std::map<size_t, tree::Space> spaces;
  for (const auto& [id, bound] : traced.objects()) spaces[id] = bound.object->space;
  LaunchCounts result{count_requests(sampled.log.all(), traced.groups().items_in_each(), spaces, model),
                      total_of(counted.counts)};
  result.is_cut_short = counted.is_cut_short;
  if (!groups.empty())
    result.group_share = static_cast<double>(groups.size()) / static_cast<double>(traced.groups().count());
  if (expected < result.work || sampled.missed > 0)
    result.event_share = static_cast<double>(sampled.log.all().size()) / static_cast<double>(result.work);

  const auto counter_of = [](const RequestKind& kind) {
    return 2U * kind.site + (kind.event == clrun_stepped ? 1U : 0U);
  };
  std::vector<uint64_t> seen(counted.counts.size());
  for (const auto& [kind, counts] : result.requests) seen[counter_of(kind)] += counts.events;
  // A step that the log has missed has still been counted.
  for (size_t counter = 1; counter < seen.size(); counter += 2) {
    if (seen[counter] > 0 || counted.counts[counter] == 0) continue;
    seen[counter] = model.warp;
    result.requests[{static_cast<uint16_t>(counter / 2), clrun_stepped, clrun_no_object}] = {
        .events = model.warp, .requests = 1, .worst = {}};
  }
  for (auto& [kind, counts] : result.requests) {
    const double factor = static_cast<double>(counted.counts[counter_of(kind)]) /
                          static_cast<double>(seen[counter_of(kind)]) / result.group_share;
    for (uint64_t* count : {&counts.events, &counts.requests, &counts.cost, &counts.least_cost, &counts.bytes})
      *count = static_cast<uint64_t>(std::llround(static_cast<double>(*count) * factor));
  }
  return result;
}

}  // namespace clrun
