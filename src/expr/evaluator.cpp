#include "expr/evaluator.hpp"

#include <algorithm>

#include "core/base/limits.hpp"
#include "expr/plan/terms.hpp"
#include "expr/tabulator.hpp"

namespace clrun {
namespace {

/// `nodes` over a variable that numbers some positions of their space.
Tabulation at_positions(Graph& graph, const Space& space, const Refs& nodes, std::span<const size_t> positions) {
  // With a round number of them, the same kernel serves again.
  const Array list = make_cells(std::bit_ceil(positions.size()), false);
  std::ranges::copy(positions, cells_of(list));
  const Ref number = graph.counter("", list.layout.count());
  Ref rest = graph.clamp(graph.load(kept_contents("positions", list), number, graph.integer(0)), {0, INT64_MAX});
  Replacements coordinates;
  for (size_t axis = space.variables.size(); axis-- > 0;) {
    const Ref variable = space.variables[axis];
    const Ref extent = graph.size(space.shape()[axis]);
    coordinates[variable] = graph.add(graph.integer(variable->range.low), graph.apply("%", {rest, extent}));
    rest = graph.apply("/", {rest, extent});
  }
  Refs moved;
  for (const Ref node : nodes) moved.push_back(substitute(graph, node, coordinates));
  return Tabulation::of(graph, {{number}}, moved);
}

}  // namespace

RunRules Evaluator::rules_for(Faults faults) const {
  return {faults, limit_, back_ends_ != nullptr && back_ends_->announce ? &back_ends_->announce : nullptr};
}

Refs Evaluator::prepare(const Refs& outputs, Faults faults, double times, Ref varying) {
  for (;;) {
    Plan plan = planner_.plan(outputs, times, varying);
    const std::optional<Choice> failed = run_on_host(graph, std::move(plan.stages), rules_for(faults), work_);
    if (!failed) return plan.outputs;
    planner_.avoid(*failed);
  }
}

Refs Evaluator::costly_among(const Space& space, const Refs& nodes, double times) {
  constexpr double least_work = 1 << 21;
  constexpr double least_for_a_value = 24;
  const bool forced = back_ends_ != nullptr && back_ends_->forces_accelerator;
  Refs costly;
  double work = 0;
  for (const Ref node : nodes) {
    const Ref planned = planner_.as_planned(node);
    if (planned->args.empty() || planned->op == Op::load || std::ranges::count(costly, node) > 0) continue;
    const double each = schedule(space.variables, {planned}).cost;
    // Only the interpreter records coverage, and streams.
    if ((each < least_for_a_value && !forced) || records_coverage_under(node) ||
        std::ranges::any_of(nodes_under({node}), [](Ref part) { return part->has(streamed); }))
      continue;
    costly.push_back(node);
    work += each * times;
  }
  return times > 0 && (work >= least_work || forced) && costly.size() <= limits::values_per_element ? costly : Refs();
}

Cost Evaluator::cost_as_written(const Space& space, const Refs& nodes, double times, Ref varying) {
  const Plan plan = for_trials(planner_).plan(nodes, times, varying);
  Cost cost;
  cost.add(plan.stages);
  cost.add(space, plan.outputs, times);
  return cost;
}

void Evaluator::look_up_from_now_on(const Space& space, const Refs& nodes, const TablePtr& table) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    // The look-up must not depend on more than the node does, since that may be evaluated where the rest is unbound.
    Replacements pinned;
    for (const Ref variable : space.variables) {
      if (!nodes[i]->depends_on(variable)) pinned[variable] = graph.integer(variable->range.low);
    }
    planner_.know(nodes[i], graph.load(table, substitute(graph, space.position(graph), pinned), graph.size(i)));
  }
}

void Evaluator::precompute(const Space& space, const Refs& nodes, Faults faults) {
  const Refs costly = costly_among(space, nodes, space.volume());
  if (costly.empty()) return;
  const Cost cost = cost_as_written(space, costly, space.volume());
  const double seconds = cost.seconds_on_host();
  Tabulator tabulator(planner_, back_ends_, rules_for(faults));
  TablePtr table;
  try {
    if (space.volume() * static_cast<double>(costly.size()) <= planner_.largest_table) {
      const Tabulation all = Tabulation::of(graph, space, costly);
      table = tabulator.make_or_recall(all, seconds, needs_tiles(cost, all.store));
    }
  } catch (const FaultError&) {
    // The interpreter is going to meet it too, and knows the names of the indices.
    return;
  }
  work_ += tabulator.work;
  if (table) return look_up_from_now_on(space, costly, table);
  tabulator.announce(cost, seconds);
}

TablePtr Evaluator::take_steps(const Tabulation& tabulation, Faults faults) {
  Tabulator tabulator(planner_, back_ends_, rules_for(faults));
  TablePtr table = tabulator.make_or_recall(tabulation, route_on_host(planner_, tabulation).seconds, true);
  work_ += tabulator.work;
  return table;
}

TablePtr Evaluator::precompute_at(const Space& space, const Refs& nodes, std::span<const size_t> positions) {
  const Cost cost = cost_as_written(space, nodes, static_cast<double>(positions.size()));
  std::vector<Tabulation> choices{at_positions(graph, space, nodes, positions)};
  if (space.volume() * static_cast<double>(nodes.size()) <= planner_.largest_table)
    choices.push_back(Tabulation::of(graph, space, nodes));
  Tabulator tabulator(planner_, back_ends_, rules_for(Faults::ignore));
  const bool is_needed = needs_tiles(cost, choices.back().store);
  const auto [table, choice] =
      tabulator.make(choices, is_needed ? std::nullopt : std::optional(cost.seconds_on_host()));
  if (!table) return nullptr;
  work_ += cost.operations;
  const bool is_for_positions = choice == choices.data();
  if (!is_for_positions) look_up_from_now_on(space, nodes, table);
  return is_for_positions ? table : nullptr;
}

Interpreter Evaluator::compile(const Space& space, const Refs& outputs, Faults faults, std::optional<double> times) {
  const double count = times.value_or(space.volume());
  return {graph, space, prepare(outputs, faults, count, nullptr), rules_for(faults), count};
}

double Evaluator::share_tables(const Refs& outputs, Ref varying, double times) {
  const Space space{free_variables(outputs)};
  // Tables that are too large to keep are made tile by tile, for each run.
  if (const Refs costly = costly_among(space, outputs, times); !costly.empty()) {
    const Cost cost = cost_as_written(space, costly, times, varying);
    if (needs_tiles(cost, Store::in_order(graph, {}, costly))) return cost.operations / times;
  }
  const Refs planned = prepare(outputs, Faults::ignore, times, varying);
  return schedule(free_variables(planned), planned).cost + 1;
}

std::vector<Cell> Evaluator::values_at(const Space& space, const Refs& outputs, std::span<const size_t> positions) {
  // A sample is the host's own business.
  constexpr size_t most_in_a_sample = 256;
  const auto times = static_cast<double>(positions.size());
  const Refs costly = positions.size() > most_in_a_sample ? costly_among(space, outputs, times) : Refs();
  const TablePtr picked = costly.empty() ? nullptr : precompute_at(space, costly, positions);
  const auto column_of = [&](Ref output) {
    return static_cast<size_t>(std::ranges::find(costly, output) - costly.begin());
  };
  const auto is_picked = [&](Ref output) { return picked && column_of(output) < costly.size(); };

  Refs others = outputs;
  std::ranges::replace_if(others, is_picked, graph.integer(0));
  Interpreter interpreter = compile(space, others, Faults::ignore, times);
  work_ += interpreter.cost() * times;
  std::vector<Cell> values = interpreter.values_at(positions);
  for (size_t output = 0; output < outputs.size(); ++output) {
    if (!is_picked(outputs[output])) continue;
    const Cell* column = cells_of(picked->values()) + column_of(outputs[output]);
    for (size_t i = 0; i < positions.size(); ++i) values[i * outputs.size() + output] = column[i * costly.size()];
  }
  return values;
}

Cell Evaluator::evaluate(Ref node) {
  if (node->is_constant()) return node->value;
  Cell value = 0;
  compile({}, {node}, Faults::stop).run(0, 1, [&](const Block& block) { value = block[0][0]; });
  return value;
}

}  // namespace clrun
