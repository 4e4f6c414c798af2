#include "worker/explain/unwritten.hpp"

#include <algorithm>

#include "source/checked/idioms.hpp"
#include "source/traced/access.hpp"

namespace clrun {
namespace {

using tree::Node;

/// How many elements are looked at on each side: in a row, and along any other axis.
constexpr int64_t reach_in_row = 96;
constexpr int64_t reach_across = 6;

/// The writers of the elements at each distance along one direction.
using Neighbours = std::map<int64_t, LooseId>;

/// The item that has written every so many elements so far, as in a loop that strides by the global size.
std::optional<LooseId> recurring_writer(const Neighbours& writers) {
  for (const auto& [period, id] : writers) {
    const auto is_same_at = [&, &own = id](int64_t distance) {
      return writers.contains(distance) && writers.at(distance) == own;
    };
    if (period > 1 && is_same_at(2 * period) && is_same_at(3 * period) && !is_same_at(period + 1)) return id;
  }
  return std::nullopt;
}

/// Continues the nearest three writers that are evenly spaced.
std::optional<LooseId> extrapolate(const Neighbours& writers) {
  for (const auto& [distance, nearest] : writers) {
    for (int64_t period = 1; period <= reach_in_row / 3; ++period) {
      if (!writers.contains(distance + period) || !writers.contains(distance + 2 * period)) continue;
      const LooseId& second = writers.at(distance + period);
      const LooseId& third = writers.at(distance + 2 * period);
      LooseId id = nearest;
      bool fits = second != nearest;
      for (size_t d = 0; d < id.size(); ++d) {
        const int64_t step = nearest[d] - second[d];
        fits &= step == second[d] - third[d] && step * distance % period == 0;
        id[d] += step * distance / period;
      }
      if (fits) return id;
    }
  }
  return std::nullopt;
}

/// Tells which code may store to one buffer.
class StoreFinder {
 public:
  StoreFinder(const TracedLaunch& traced, size_t allocation) {
    for (const Node& node : traced.kernel.read.tree.declarations) {
      if (node.kind != Node::Kind::function || node.body() == nullptr) continue;
      functions_[node.declaration] = &node;
      if (node.name != traced.launch.signature.name) continue;
      for (const TakenBuffer& taken : traced.launch.buffers) {
        if (taken.buffer->allocation->number != allocation) other_buffers_.push_back(node[taken.index].declaration);
      }
    }
  }

  /// Anywhere in a node that lies after an offset.
  [[nodiscard]] bool may_store(const Node& code, size_t after = 0) const {
    return tree::any_node(code, [&](const Node& node) {
      if (node.from < after) return false;
      if (node.kind == Node::Kind::call && functions_.contains(node.declaration)) return may_store_in(node.declaration);
      if (node.is_built_in_call() && node.name.starts_with("vstore")) return may_be_it(node.parts.back());
      return (node.changes() && tree::variable_under(node[0]) == nullptr) || checked::is_atomic(node)
                 ? may_be_it(node[0])
                 : false;
    });
  }

  [[nodiscard]] const Node& function_of(const Node& statement) const {
    return *std::prev(functions_.upper_bound(statement.from))->second;
  }

 private:
  [[nodiscard]] bool may_store_in(size_t function) const {
    const auto [entry, is_new] = known_.try_emplace(function, false);
    if (is_new) entry->second = may_store(*functions_.at(function));
    return entry->second;
  }

  /// For an lvalue or a pointer.
  [[nodiscard]] bool may_be_it(const Node& place) const {
    const Node& node = place.bare();
    const tree::Space space = node.type->is_pointer() ? node.type->element->space : tree::Space::global;
    if (space != tree::Space::global && space != tree::Space::generic) return false;
    if (node.kind == Node::Kind::reference)
      return node.type->is_pointer() && std::ranges::count(other_buffers_, node.declaration) == 0;
    return node.parts.empty() || node.kind == Node::Kind::choice || node.kind == Node::Kind::call || may_be_it(node[0]);
  }

  std::map<size_t, const Node*> functions_;
  mutable std::map<size_t, bool> known_;
  std::vector<size_t> other_buffers_;  ///< The declarations of the kernel's parameters.
};

bool ends_in_jump(const Node& statement) {
  return statement.kind == Node::Kind::jump ||
         (statement.kind == Node::Kind::block && !statement.parts.empty() && ends_in_jump(statement.parts.back()));
}

bool is_in_the_way(const Node& statement, bool holds, const StoreFinder& finder) {
  if (statement.kind == Node::Kind::selection) return finder.may_store(statement[1]);
  if (statement.is_loop()) return !holds && statement.repeats() && finder.may_store(body_of(statement));
  const auto arm = [&](bool first) {
    return first ? &statement[1] : statement.parts.size() > 2 ? &statement[2] : nullptr;
  };
  const Node* taken = arm(holds);
  const Node* skipped = arm(!holds);
  if (taken != nullptr && finder.may_store(*taken)) return false;
  if (skipped != nullptr && finder.may_store(*skipped)) return true;
  return taken != nullptr && ends_in_jump(*taken) && finder.may_store(finder.function_of(statement), statement.to);
}

}  // namespace

LooseId id_by_indices(const Groups& groups, const Layout& layout, size_t index) {
  const bool has_same_axes = groups.dimensions == layout.shape().size();
  Shape shape(groups.global.rend() - static_cast<ptrdiff_t>(groups.dimensions), groups.global.rend());
  shape[0] = SIZE_MAX;
  const Shape at = coordinates_of(index, has_same_axes ? layout.shape() : shape);
  LooseId id(at.rbegin(), at.rend());
  // A buffer that is no larger than the range starts at its offset.
  for (size_t d = 0; d < id.size() && layout.count() <= groups.global[0] * groups.global[1] * groups.global[2]; ++d)
    id[d] += static_cast<int64_t>(groups.offset[d]);
  return id;
}

LooseId likely_writer(TracedLaunch& traced, const Layout& layout, const Spot& element, bool is_thorough) {
  const auto size = static_cast<int64_t>(layout.type().size());
  const int64_t index = element.from / size;
  const auto spot_at = [&](int64_t distance) {
    return Spot{element.allocation, element.from + distance * size, element.to + distance * size};
  };
  // For each direction, the distances of the elements that lie in it.
  std::vector<std::vector<int64_t>> directions;
  std::vector<Spot> watched{
      element, {element.allocation, std::max<int64_t>(spot_at(-reach_in_row).from, 0), spot_at(reach_in_row).to}};
  int64_t stride = 1;
  for (size_t axis = layout.shape().size(); axis-- > 0;) {
    const auto extent = static_cast<int64_t>(layout.shape()[axis]);
    for (const int64_t sign : {-1, 1}) {
      std::vector<int64_t>& distances = directions.emplace_back();
      for (int64_t step = 1; step <= (stride == 1 ? reach_in_row : reach_across); ++step) {
        const int64_t at = index / stride % extent + sign * step;
        if (at < 0 || at >= extent) break;
        distances.push_back(sign * step * stride);
        if (stride > 1) watched.push_back(spot_at(distances.back()));
      }
    }
    stride *= extent;
  }

  const Stores stores(traced, watched, {.insists = false, .is_thorough = is_thorough});
  std::optional<LooseId> nearest;
  for (const std::vector<int64_t>& distances : directions) {
    Neighbours writers;
    for (size_t step = 0; step < distances.size(); ++step) {
      const std::vector<const ClrunEvent*> own = stores.to(spot_at(distances[step]));
      // Of many, as in a histogram, none is more likely than another.
      if (own.empty() || own.front()->item != own.back()->item) continue;
      const ItemPlace item = stores.item_of(*own[0]);
      const Shape id = traced.groups().id_of(item.group, item.local);
      writers[static_cast<int64_t>(step) + 1] = {id.begin(), id.end()};
    }
    if (const std::optional<LooseId> id = recurring_writer(writers)) return *id;
    if (const std::optional<LooseId> id = extrapolate(writers)) return *id;
    const bool has_one_writer = writers.size() > 1 && writers.begin()->second == std::next(writers.begin())->second;
    if (!nearest && has_one_writer) nearest = writers.begin()->second;
  }
  return nearest.value_or(id_by_indices(traced.groups(), layout, static_cast<size_t>(index)));
}

const ClrunEvent* test_in_the_way(const FollowedItem& item, const Spot& element) {
  const TracedLaunch& traced = item.traced;
  const StoreFinder finder(traced, element.allocation);
  // An item that writes many has missed this one after the nearest that comes before it.
  auto start = item.path.begin();
  int64_t nearest = -1;
  for (auto at = item.path.begin(); at != item.path.end(); ++at) {
    const std::optional<Spot> spot = traced::is_write(**at) ? spot_of(traced, **at) : std::nullopt;
    if (spot && spot->allocation == element.allocation && spot->from < element.from && spot->from > nearest)
      std::tie(start, nearest) = std::tie(at, spot->from);
  }
  std::map<std::pair<size_t, bool>, bool> known;
  const auto found = std::find_if(start, item.path.end(), [&](const ClrunEvent* event) {
    if (event->kind != clrun_tested) return false;
    const auto [entry, is_new] = known.try_emplace({event->site, event->offset != 0});
    if (is_new) entry->second = is_in_the_way(traced.node_of(*event), event->offset != 0, finder);
    return entry->second;
  });
  return found == item.path.end() ? nullptr : *found;
}

}  // namespace clrun
