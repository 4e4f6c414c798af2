#include "worker/explain/followed_item.hpp"

#include <algorithm>
#include <set>

#include "source/traced/access.hpp"

namespace clrun {
namespace {

// In entries.
constexpr uint32_t path_room = 1 << 19;
constexpr uint32_t log_room = 1 << 22;

/// Those expressions whose values are not used.
std::set<const tree::Node*> statements_in(const tree::Tree& tree) {
  using Kind = tree::Node::Kind;
  std::set<const tree::Node*> all;
  std::set<const tree::Node*> used;
  for (const tree::Node& function : tree.declarations) {
    tree::for_each_node(function, [&](const tree::Node& node) {
      if (node.kind == Kind::statements && !node[0].parts.empty()) used.insert(&node[0].parts.back());
      for (const tree::Node& part : node.parts) {
        if (node.kind >= Kind::block && node.kind <= Kind::label && &part != condition_of(node) &&
            !used.contains(&part))
          all.insert(&part);
      }
    });
  }
  return all;
}

/// Through these, an item gets values that others have loaded.
bool shares_values(const ReadProgram& program) {
  return std::ranges::any_of(program.tree.declarations, [](const tree::Node& function) {
    return tree::any_node(function, [](const tree::Node& node) {
      return node.is_built_in_call() && node.name.find("_group_") != std::string::npos && node.type->is_number() &&
             !node.name.starts_with("get_");
    });
  });
}

}  // namespace

FollowedItem::FollowedItem(TracedLaunch& launch, Plan its_plan) : traced(launch), plan(std::move(its_plan)) {
  record();
  path = recording_.path.events();
  log = recording_.log.events();
  if (recording_.is_path_full) limits.emplace_back("the path is too long, and only its start is shown");
  if (recording_.is_cut_short) limits.emplace_back(stopped_items_text);
  if (const std::string& call = traced.kernel.copy.unseen_access; !call.empty())
    limits.push_back(fmt::format("accesses through {} are not traced", call));
  link_loads();
}

void FollowedItem::record() {
  const std::vector<uint64_t>& groups = plan.groups;
  const auto ordinal = groups.empty()
                           ? plan.item.group
                           : static_cast<uint64_t>(std::ranges::find(groups, plan.item.group) - groups.begin());
  ClrunTrace trace = plan_for(clrun_follows);
  trace.followed = ordinal * traced.groups().items_in_each() + plan.item.local;
  trace.path_room = path_room;
  trace.log_room = std::min(log_room, traced.largest_log());
  trace.kept_turns = UINT32_MAX;
  trace.shown = static_cast<uint32_t>(plan.shown);
  watch(traced, plan.watched, trace);
  recording_ = traced.run(trace, groups);
  is_log_whole_ = recording_.missed == 0;
  if (is_log_whole_ && !recording_.is_path_full) return;
  if (recording_.is_path_full) trace.kept_turns = 2;
  trace.skips_local_loads = is_log_whole_ ? 0 : 1;
  recording_ = traced.run(trace, groups);
}

void FollowedItem::link_loads() {
  int64_t step = 4;
  for (const ClrunEvent* event : log) {
    if (traced::is_access(*event)) step = std::min(step, traced::Access(*event).lane_size);
  }
  // Two parameters may share a buffer.
  std::map<size_t, int64_t> starts;
  for (const auto& [id, bound] : traced.objects()) {
    const size_t memory = bound.buffer != nullptr ? clrun_most_objects + bound.buffer->buffer->allocation->number : id;
    starts[id] = static_cast<int64_t>((memory << 44U) + bound.origin);
  }
  std::unordered_map<int64_t, size_t> latest_stores;
  for (size_t i = 0; i < log.size(); ++i) {
    const ClrunEvent& event = *log[i];
    if (!traced::is_access(event)) continue;
    if (event.item % traced.groups().items_in_each() == plan.item.local) by_place_[recording_.log.place_of(event)] = i;
    const traced::Access access(event);
    const int64_t start = starts[event.object];
    for (int64_t byte = access.from; byte < access.to; byte += step) {
      if (!access.covers(byte)) continue;
      const auto latest = event.kind == clrun_stored ? latest_stores.end() : latest_stores.find(start + byte);
      if (latest != latest_stores.end() && std::ranges::count(sources_[i], latest->second) == 0)
        sources_[i].push_back(latest->second);
      if (traced::is_write(event)) latest_stores[start + byte] = i;
    }
  }
}

std::vector<const ClrunEvent*> FollowedItem::sources_of(const ClrunEvent& load) const {
  std::vector<const ClrunEvent*> stores;
  const auto found = has_logged(load) ? sources_.find(by_place_.at(load.context)) : sources_.end();
  if (found == sources_.end()) return stores;
  for (const size_t store : found->second) stores.push_back(log[store]);
  return stores;
}

std::map<size_t, size_t> FollowedItem::loads_within_stores() const {
  const std::vector<checked::Site>& sites = traced.kernel.copy.sites;
  std::map<const tree::Node*, size_t> numbers;
  for (size_t site = 1; site < sites.size(); ++site) numbers[sites[site].node] = site;
  std::vector<bool> is_store(sites.size());
  for (const ClrunEvent* event : log) is_store[event->site] = is_store[event->site] || event->kind == clrun_stored;
  const auto has_effects = [](const tree::Node& node) {
    return node.changes() || (node.kind == tree::Node::Kind::call && !node.is_built_in_call());
  };
  const std::set<const tree::Node*> statements = statements_in(traced.kernel.read.tree);
  std::map<size_t, size_t> owners;
  for (size_t site = 1; site < sites.size(); ++site) {
    const tree::Node& node = *sites[site].node;
    if (node.is_built_in_call() && node.name.starts_with("async_")) owners[site] = site;
    if (!is_store[site] || node.kind != tree::Node::Kind::assignment || !statements.contains(&node) ||
        tree::any_node(node[1], has_effects))
      continue;
    tree::for_each_node(node[1], [&](const tree::Node& part) {
      if (numbers.contains(&part)) owners[numbers[&part]] = site;
    });
  }
  return owners;
}

std::optional<std::vector<const ClrunEvent*>> FollowedItem::inputs_of(const ClrunEvent& store) const {
  if (!is_log_whole_ || !has_logged(store) || shares_values(traced.kernel.read) ||
      !traced.kernel.copy.unseen_access.empty())
    return std::nullopt;
  const std::map<size_t, size_t> owners = loads_within_stores();
  // A load goes into the next store of its item if it lies within that, and otherwise into any that follows.
  std::unordered_map<size_t, std::vector<size_t>> loads_of_store;
  std::map<uint64_t, std::deque<size_t>> pending;
  std::map<uint64_t, std::vector<size_t>> free_loads;
  for (size_t i = 0; i < log.size(); ++i) {
    const ClrunEvent& event = *log[i];
    if (event.kind == clrun_loaded && owners.contains(event.site)) {
      pending[event.item].push_back(i);
    } else if (event.kind == clrun_loaded || event.kind == clrun_updated) {
      free_loads[event.item].push_back(i);
    }
    std::deque<size_t>& waiting = pending[event.item];
    if (event.kind != clrun_stored || waiting.empty()) continue;
    // A copy by the whole group makes all its loads first.
    const auto end = traced.node_of(event).is_built_in_call() ? waiting.begin() + 1 : waiting.end();
    loads_of_store[i] = {waiting.begin(), end};
    waiting.erase(waiting.begin(), end);
  }

  std::vector<const ClrunEvent*> inputs;
  std::map<uint64_t, size_t> free_loads_taken;
  std::vector<bool> is_seen(log.size());
  for (std::vector<size_t> stores{by_place_.at(store.context)}; !stores.empty();) {
    const size_t own = stores.back();
    stores.pop_back();
    if (is_seen[own]) continue;
    is_seen[own] = true;
    std::vector<size_t> loads = std::move(loads_of_store[own]);
    const std::vector<size_t>& free = free_loads[log[own]->item];
    for (size_t& taken = free_loads_taken[log[own]->item]; taken < free.size() && free[taken] <= own; ++taken)
      loads.push_back(free[taken]);
    for (const size_t load : loads) {
      const auto found = sources_.find(load);
      if (found == sources_.end()) {
        inputs.push_back(log[load]);
      } else {
        stores.insert(stores.end(), found->second.begin(), found->second.end());
      }
    }
  }
  return inputs;
}

Shape FollowedItem::id_of(const ClrunEvent& event) const {
  const ItemPlace item = item_of(traced, plan.groups, event);
  return traced.groups().id_of(item.group, item.local);
}

}  // namespace clrun
