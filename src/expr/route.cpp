#include "expr/route.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "expr/audit.hpp"

namespace clrun {
namespace {

Route route_by(const Planner& planner, const Tabulation& tabulation, const Shape& tile) {
  Route route{&tabulation, tile, plan_rounds(planner, tabulation, tile), {}, {}};
  route.cost.add(Plan::for_tables({route.table}).stages);
  route.seconds = route.cost.seconds_on_host();
  return route;
}

/// Shrinks one axis after another until no table has more than `cells`. An axis that the large tables do not have, or
/// whose shrinking would undo a matrix product, stays whole.
Route tiled_route(const Planner& planner, const Tabulation& tabulation, double cells) {
  constexpr double most_slowdown = 2;
  constexpr double least_saving = 0.25;
  constexpr double rows_of_a_matrix = 16;
  const Planner trials = for_trials(planner.afresh());
  const Shape whole = tabulation.store.space.shape();
  Route best = route_by(trials, tabulation, whole);
  const bool is_tiled = !tabulation.state && needs_tiles(best.cost, tabulation.store);
  const double most_seconds = most_slowdown * best.seconds;
  for (size_t axis = 0; is_tiled && axis < whole.size() && best.cost.largest_table > cells; ++axis) {
    Shape tile = best.tile;
    const auto extent = static_cast<double>(whole[axis]);
    const double most = std::max(1.0, std::floor(extent * cells / best.cost.largest_table));
    // A matrix needs some rows, so a tile that is larger than was asked for may do better.
    for (const double size : {most, rows_of_a_matrix}) {
      tile[axis] = static_cast<size_t>(std::ceil(extent / std::ceil(extent / size)));
      Route trial = route_by(trials, tabulation, tile);
      if (trial.cost.all_tables > (1 - least_saving) * best.cost.all_tables || trial.seconds > most_seconds) continue;
      best = std::move(trial);
      break;
    }
  }
  return best.cost.largest_table > planner.largest_table ? route_by(planner.afresh(), tabulation, best.tile) : best;
}

}  // namespace

Planner for_trials(Planner planner) {
  planner.largest_table = 0x1p36;
  return planner;
}

bool needs_tiles(const Cost& cost, const Store& store) {
  constexpr double harmless = 1 << 20;
  constexpr double far_larger = 4;
  double inevitable = std::max(harmless, store.space.volume());
  for (const Ref node : nodes_under(store.nodes())) {
    if (node->contents) inevitable = std::max(inevitable, static_cast<double>(node->contents->layout.values()));
  }
  return cost.largest_table > far_larger * inevitable;
}

Route route_on_host(const Planner& planner, const Tabulation& tabulation) {
  constexpr double cells_of_a_thread = 1 << 19;
  return tiled_route(planner, tabulation, cells_of_a_thread * static_cast<double>(thread_count()));
}

std::optional<Route> accelerated_route(const Planner& planner, const Tabulation& tabulation, Accelerator& accelerator,
                                       Faults faults, double to_beat) {
  Graph& graph = planner.graph();
  Route route = tiled_route(planner, tabulation, accelerator.tile_cells());
  // What the host needs is made on the host, so nothing comes back but the result.
  const std::vector<TablePtr> stages = Plan::for_tables({route.table}).stages;
  std::vector<TablePtr> unfit;
  std::ranges::copy_if(stages, std::back_inserter(unfit),
                       [&](const TablePtr& table) { return !accelerator.can_make(graph, table, faults); });
  const std::vector<TablePtr> on_host = Plan::for_tables(unfit).stages;
  if (std::ranges::count(on_host, route.table) > 0) return std::nullopt;
  std::ranges::copy_if(stages, std::back_inserter(route.accelerated),
                       [&](const TablePtr& table) { return std::ranges::count(on_host, table) == 0; });

  const Store& store = tabulation.store;
  Plan audited = planner.afresh().plan(store.nodes(), audit_size(store.space));
  std::erase(audited.stages, tabulation.state);
  Cost rest;
  rest.add(on_host);
  rest.add(audited.stages);
  rest.add(store.space, audited.outputs, audit_size(store.space));
  route.seconds = rest.seconds_on_host();
  if (route.seconds < to_beat)
    route.seconds += accelerator.seconds_for(graph, route.accelerated, faults, to_beat - route.seconds);
  return route.seconds < to_beat ? std::optional(route) : std::nullopt;
}

}  // namespace clrun
