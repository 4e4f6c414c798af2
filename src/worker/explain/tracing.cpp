#include "worker/explain/tracing.hpp"

#include <algorithm>

#include "worker/sanitize/elements.hpp"

namespace clrun {
namespace {

/// For a launch whose groups are up to the driver, and make no difference to the kernel.
constexpr size_t usual_group = 64;

}  // namespace

void Tracing::visit(const std::vector<size_t>& launches, const Visitor& visitor) const {
  history.replay(launches.back(), [&](const ReadyLaunch& launch, size_t number) {
    if (!std::ranges::binary_search(launches, number) || std::ranges::count(launch.range.global, 0) > 0) return;
    TracedLaunch traced(setup_, launch, uses_cache_, usual_group);
    visitor(traced, number);
  });
}

void Tracing::search_back(const std::vector<size_t>& launches, const Visitor& visitor,
                          const std::function<bool()>& is_done) const {
  size_t end = launches.size();
  for (const size_t most : {size_t{1}, size_t{8}, SIZE_MAX}) {
    const auto some = std::span(launches).first(end).last(std::min(most, end));
    if (some.empty()) return;
    visit({some.begin(), some.end()}, visitor);
    if (is_done()) return;
    end -= some.size();
  }
}

void Tracing::name_earlier_writers(ShownPath& path, size_t launch) const {
  std::map<size_t, std::vector<EarlierResult>> by_allocation;
  for (const EarlierResult& result : path.earlier_results) by_allocation[result.spot.allocation].push_back(result);
  for (auto& entry : by_allocation) {
    std::vector<EarlierResult>& left = entry.second;
    std::map<std::pair<size_t, size_t>, std::string> found;
    const auto look = [&](TracedLaunch& traced, size_t number) {
      std::vector<Spot> spots;
      for (const EarlierResult& result : left) spots.push_back(result.spot);
      const Stores stores(traced, spots, {.is_thorough = is_thorough});
      for (const EarlierResult& result : left) {
        const std::vector<const ClrunEvent*> own = stores.to(result.spot);
        if (own.empty()) continue;
        const ElementWriter writer = stores.writer_of(*own.back());
        found[{result.line, result.note}] =
            fmt::format(", from {} on line {}{} in {}", item_text(writer.item), writer.place.line,
                        own.front()->item == own.back()->item ? "" : " and others", launch_text(number));
      }
    };
    search_back(history.writers_of(entry.first, launch), look, [&] {
      std::erase_if(left, [&](const EarlierResult& result) { return found.contains({result.line, result.note}); });
      return left.empty();
    });
    for (const auto& [at, text] : found) path.lines[at.first].notes[at.second] += text;
  }
}

size_t Tracing::launch_called(const std::string& name) const {
  Strings kernels;
  for (size_t launch = history.size(); launch-- > 0;) {
    if (name.empty() || name == history.kernel_of(launch) || name == std::to_string(launch + 1)) return launch;
    add_once(kernels, history.kernel_of(launch));
  }
  refuse("the case has run {}, of {}", counted(history.size(), "launch"), join(kernels));
}

std::string Tracing::launch_text(size_t launch, const std::string& variables) const {
  if (history.size() == 1) return history.kernel_of(launch);
  return fmt::format("launch {} ({}{})", launch + 1, history.kernel_of(launch),
                     variables.empty() ? "" : ", " + variables);
}

std::optional<ItemPlace> place_of_item(const Groups& groups, const LooseId& id) {
  if (id.size() != groups.dimensions) return std::nullopt;
  ItemPlace place;
  for (size_t d = id.size(); d-- > 0;) {
    const uint64_t within = static_cast<uint64_t>(id[d]) - groups.offset[d];
    if (within >= groups.global[d]) return std::nullopt;
    place = {place.group * groups.counts[d] + within / groups.local[d],
             place.local * groups.local[d] + within % groups.local[d]};
  }
  return place;
}

FollowedItem::Plan plan_to_follow(const TracedLaunch& traced, ItemPlace item) {
  // What an atomic gives depends on the other groups, which matters most where they are few.
  constexpr uint64_t few_items = 1 << 20;
  const Groups& groups = traced.groups();
  const bool needs_others = !traced.can_be_sampled() ||
                            (traced.kernel.copy.has_atomics && groups.count() * groups.items_in_each() <= few_items);
  return {item, needs_others ? std::vector<uint64_t>() : std::vector{item.group}};
}

std::string item_in_full(const TracedLaunch& traced, ItemPlace item) {
  const Groups& groups = traced.groups();
  const Shape id = groups.id_of(item.group, item.local);
  if (!traced.has_true_groups()) return item_text(id);
  Shape local;
  Shape group;
  for (size_t d = 0; d < id.size(); ++d) {
    local.push_back((id[d] - groups.offset[d]) % groups.local[d]);
    group.push_back((id[d] - groups.offset[d]) / groups.local[d]);
  }
  return fmt::format("{}, local id {} in work-group {}", item_text(id), id_text(local), id_text(group));
}

std::string range_text(const Groups& groups) {
  const auto part = [&](const std::array<uint64_t, 3>& all) {
    return Shape(all.begin(), all.begin() + static_cast<ptrdiff_t>(groups.dimensions));
  };
  const bool has_offset = std::ranges::count(groups.offset, 0) < 3;
  return fmt::format("the global size is {}{}", extents_text(part(groups.global)),
                     has_offset ? ", from " + id_text(part(groups.offset)) : "");
}

}  // namespace clrun
