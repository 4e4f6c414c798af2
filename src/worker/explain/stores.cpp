#include "worker/explain/stores.hpp"

#include <algorithm>
#include <set>

#include "source/traced/access.hpp"
#include "worker/explain/event_text.hpp"
#include "worker/sanitize/budget.hpp"

namespace clrun {
namespace {

constexpr uint32_t most_stores = 1 << 17;
/// What it costs to start an item, in accesses.
constexpr uint64_t work_of_an_item = 16;

void add_with_neighbours(const Groups& groups, const std::array<double, 3>& place, std::set<uint64_t>& chosen) {
  constexpr uint64_t around = 27;
  for (uint64_t choice = 0; choice < around; ++choice) {
    uint64_t group = 0;
    for (uint64_t axis = 3, rest = choice; axis-- > 0; rest /= 3) {
      const double near = place[axis] + static_cast<double>(rest % 3) - 1;
      group = group * groups.counts[axis] +
              static_cast<uint64_t>(std::clamp(near, 0.0, static_cast<double>(groups.counts[axis] - 1)));
    }
    chosen.insert(group);
  }
}

/// Most kernels spread their groups evenly over a result: along its axes in some order, or in a row.
void add_likely_groups(const Groups& groups, const Layout& layout, size_t index, std::set<uint64_t>& chosen) {
  const auto real = [](uint64_t number) { return static_cast<double>(number); };
  for (const uint64_t group : {static_cast<uint64_t>(real(index) / real(layout.count()) * real(groups.count())),
                               index / groups.items_in_each() % groups.count()}) {
    for (const uint64_t near : {group - 1, group, group + 1}) chosen.insert(std::min(near, groups.count() - 1));
  }
  const Shape at = coordinates_of(index, layout.shape());
  Shape axes;
  for (size_t axis = at.size() - std::min<size_t>(at.size(), 3); axis < at.size(); ++axis) axes.push_back(axis);
  do {
    std::array<double, 3> place{};
    for (size_t d = 0; d < axes.size(); ++d)
      place[d] = real(at[axes[d]]) / real(layout.shape()[axes[d]]) * real(groups.counts[d]);
    add_with_neighbours(groups, place, chosen);
  } while (std::ranges::next_permutation(axes).found);
}

std::vector<uint64_t> likely_groups(const TracedLaunch& traced, const std::vector<Spot>& spots) {
  std::set<uint64_t> chosen{0};
  for (const TakenBuffer& taken : traced.launch.buffers) {
    const Layout& layout = taken.buffer->layout();
    for (const Spot& spot : spots) {
      if (spot.allocation == taken.buffer->allocation->number && chosen.size() < clrun_most_sampled / 2)
        add_likely_groups(traced.groups(), layout, static_cast<size_t>(spot.from) / layout.type().size(), chosen);
    }
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace

std::optional<Spot> spot_of(const TracedLaunch& traced, const ClrunEvent& event) {
  const BoundObject* bound = traced.object_of(event);
  if (bound == nullptr || bound->buffer == nullptr || !traced::is_access(event)) return std::nullopt;
  const traced::Access access(event);
  const auto origin = static_cast<int64_t>(bound->origin);
  return Spot{bound->buffer->buffer->allocation->number, origin + access.from, origin + access.to};
}

bool touches(const TracedLaunch& traced, const ClrunEvent& event, const Spot& spot) {
  const std::optional<Spot> own = spot_of(traced, event);
  if (!own || own->allocation != spot.allocation) return false;
  const traced::Access access(event);
  for (int64_t byte = std::max(own->from, spot.from); byte < std::min(own->to, spot.to); ++byte) {
    if (access.covers(byte - own->from + access.from)) return true;
  }
  return false;
}

void watch(const TracedLaunch& traced, const std::vector<Spot>& spots, ClrunTrace& plan) {
  plan.lowest = INT64_MAX;
  for (const Spot& spot : spots) {
    for (const auto& [id, bound] : traced.objects()) {
      if (bound.buffer == nullptr || bound.buffer->buffer->allocation->number != spot.allocation) continue;
      const auto within = [origin = static_cast<int64_t>(bound.origin)](int64_t byte) {
        return static_cast<uint64_t>(std::max<int64_t>(byte - origin, 0));
      };
      if (plan.watched_count == clrun_most_watched) return;
      plan.watched[plan.watched_count++] = {id, within(spot.from), within(spot.to)};
      plan.lowest = std::min(plan.lowest, within(spot.from));
      plan.highest = std::max(plan.highest, within(spot.to));
    }
  }
}

ItemPlace item_of(const TracedLaunch& traced, const std::vector<uint64_t>& groups, const ClrunEvent& event) {
  const uint64_t size = traced.groups().items_in_each();
  return {groups.empty() ? event.item / size : groups.at(event.item / size), event.item % size};
}

Stores::Stores(TracedLaunch& traced, const std::vector<Spot>& spots, Effort effort) : traced_(traced) {
  ClrunTrace plan = plan_for(clrun_finds_stores);
  plan.log_room = most_stores;
  watch(traced, spots, plan);
  const uint64_t count = traced.groups().count();
  if (traced.can_be_sampled() && !effort.is_thorough) groups = likely_groups(traced, spots);
  if (groups.size() == count) groups.clear();
  const auto search = [&] {
    recording_ = traced.run(plan, groups);
    stores_ = recording_.log.events();
  };
  search();
  if (!groups.empty()) {
    const uint64_t each = recording_.work / groups.size() + work_of_an_item * traced.groups().items_in_each();
    const bool lacks_any = std::ranges::any_of(spots, [&](const Spot& spot) { return to(spot).empty(); });
    if (each <= budget::whole / count || (effort.insists && lacks_any)) {
      groups.clear();
      search();
    }
  }
  missed = recording_.missed;
  is_cut_short = recording_.is_cut_short;
}

std::vector<const ClrunEvent*> Stores::to(const Spot& spot) const {
  std::vector<const ClrunEvent*> found;
  std::ranges::copy_if(stores_, std::back_inserter(found),
                       [&](const ClrunEvent* store) { return touches(traced_, *store, spot); });
  return found;
}

ElementWriter Stores::writer_of(const ClrunEvent& store) const {
  const ItemPlace item = item_of(store);
  const std::optional<SourcePlace> where = traced_.kernel.read.place_of(traced_.node_of(store).from);
  return {0, traced_.launch.signature.name, traced_.groups().id_of(item.group, item.local),
          where ? where->place : FilePlace(), accessed_value_text(traced_, store)};
}

}  // namespace clrun
