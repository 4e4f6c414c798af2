#include "expr/tabulator.hpp"

#include <algorithm>

#include "expr/audit.hpp"
#include "expr/run/host_stages.hpp"

namespace clrun {

std::optional<Choice> run_on_host(Graph& graph, std::vector<TablePtr> stages, const RunRules& rules, double& work) {
  for (TablePtr& next : stages) {
    // The list lets go of it, so that it is freed with the last stage or node that reads it.
    const TablePtr table = std::move(next);
    HostStages host(graph, rules);
    if (const std::optional<Choice> failed = host.make(*table)) return failed;
    table->finish();
    work += host.work;
  }
  return std::nullopt;
}

Tabulator::Tabulator(const Planner& planner, BackEnds* back_ends, const RunRules& rules)
    : planner_(planner.afresh()),
      graph_(planner.graph()),
      back_ends_(back_ends == nullptr ? none_ : *back_ends),
      rules_(rules) {}

void Tabulator::announce(const Cost& cost, double seconds) const {
  if (seconds > long_wait_seconds && rules_.announce != nullptr) (*rules_.announce)(seconds, cost.reason());
}

TablePtr Tabulator::make_or_recall(const Tabulation& tabulation, double seconds, bool is_needed) {
  constexpr double worth_keeping = 1e-3;
  constexpr double operations_per_cell = 32;
  TableMemo* memo = back_ends_.memo;
  const auto reads_result = [](Ref node) { return node->op == Op::load && node->contents->is_result; };
  if (memo == nullptr || seconds < worth_keeping ||
      std::ranges::any_of(nodes_under(tabulation.store.nodes()), reads_result) ||
      seconds * operations_per_second() < operations_per_cell * static_cast<double>(tabulation.layout.values()))
    return make({&tabulation, 1}, is_needed ? std::nullopt : std::optional(seconds)).table;

  const uint64_t key = TableMemo::key_of(graph_, tabulation, rules_.faults);
  if (const std::optional<TableMemo::Entry> kept = memo->find(key, tabulation.layout)) {
    TablePtr table = carried_table(tabulation.layout);
    table->exchange(kept->values);
    table->finish();
    work += kept->work;
    back_ends_.used_memo = true;
    back_ends_.used_accelerator |= kept->was_accelerated;
    return table;
  }
  const double work_before = work;
  TablePtr table = make({&tabulation, 1}, std::nullopt).table;
  memo->keep(key, {table->values(), back_ends_.used_accelerator, work - work_before});
  return table;
}

Tabulator::Made Tabulator::make(std::span<const Tabulation> choices, std::optional<double> seconds_without) {
  std::optional<Route> on_host;
  for (const Tabulation& choice : seconds_without ? std::span<const Tabulation>() : choices) {
    Route route = route_on_host(planner_, choice);
    if (!on_host || route.seconds < on_host->seconds) on_host = std::move(route);
  }

  // The estimates are rough, and the host is the safer of the two.
  constexpr double margin = 1.5;
  constexpr double never_worth_it = 0.03;
  const double host_seconds = on_host ? on_host->seconds : seconds_without.value_or(0);
  const double to_beat = back_ends_.forces_accelerator ? INFINITY : host_seconds / margin;
  std::optional<Route> accelerated;
  for (const Tabulation& choice : choices) {
    if (back_ends_.accelerator == nullptr || to_beat < never_worth_it || (choice.state && choice.steps == 0)) break;
    std::optional<Route> route = accelerated_route(planner_, choice, *back_ends_.accelerator, rules_.faults,
                                                   accelerated ? accelerated->seconds : to_beat);
    if (route) accelerated = std::move(route);
  }
  if (accelerated && take_accelerated(*accelerated)) return {accelerated->table, accelerated->tabulation};
  return on_host ? Made{take_on_host(*on_host), on_host->tabulation} : Made();
}

bool Tabulator::take_accelerated(const Route& route) {
  announce(route.cost, route.seconds);
  std::vector<TablePtr> first = Plan::for_tables({route.table}).stages;
  std::erase_if(first, [&](const TablePtr& table) { return std::ranges::count(route.accelerated, table) > 0; });
  if (run_on_host(graph_, first, rules_, work) ||
      !back_ends_.accelerator->run(graph_, route.accelerated, rules_.faults))
    return false;
  back_ends_.used_accelerator = true;
  route.table->finish();
  // Every step is the same kernel, so the last stands for all.
  if (route.tabulation->state) route.tabulation->state->finish();
  audit(graph_, route.tabulation->store, route.table->values(), back_ends_.seed);
  return true;
}

TablePtr Tabulator::take_on_host(Route route) {
  for (;;) {
    announce(route.cost, route.seconds);
    const std::optional<Choice> failed = run_on_host(graph_, Plan::for_tables({route.table}).stages, rules_, work);
    if (!failed) return route.table;
    planner_.avoid(*failed);
    route = route_on_host(planner_, *route.tabulation);
  }
}

}  // namespace clrun
