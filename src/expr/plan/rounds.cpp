#include "expr/plan/rounds.hpp"

#include <algorithm>
#include <unordered_set>

namespace clrun {
namespace {

size_t parts_of(size_t extent, size_t part) { return (extent + part - 1) / part; }

/// The store for the tile that `number` holds. A last tile that would stick out overlaps the one before it instead.
Store store_of_tile(Graph& graph, const Store& whole, const Shape& tile, const TablePtr& number) {
  const Shape shape = whole.space.shape();
  Replacements moved;
  Space space = whole.space;
  Ref rest = graph.max(graph.load(number, graph.integer(0), graph.integer(0)), graph.integer(0));
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (tile[axis] == shape[axis]) continue;
    const Ref variable = whole.space.variables[axis];
    const Ref parts = graph.size(parts_of(shape[axis], tile[axis]));
    const Ref origin = graph.min(graph.multiply(graph.apply("%", {rest, parts}), graph.size(tile[axis])),
                                 graph.size(shape[axis] - tile[axis]));
    rest = graph.apply("/", {rest, parts});
    space.variables[axis] =
        graph.variable_like(variable, {variable->range.low, variable->range.low + static_cast<Cell>(tile[axis]) - 1});
    moved[variable] = graph.add(origin, space.variables[axis]);
  }
  Store store = whole.with([&](Ref node) { return substitute(graph, node, moved); });
  store.space = space;
  return store;
}

}  // namespace

Tabulation Tabulation::of(Graph& graph, const Space& space, const Refs& nodes) {
  std::vector<std::pair<std::string, Type>> fields;
  for (const Ref node : nodes)
    fields.emplace_back(std::to_string(fields.size()), Type(node->real ? Scalar::f64 : Scalar::i64));
  return {Store::in_order(graph, space, nodes), Layout(Type::structure("values", fields), {space.size()})};
}

TablePtr carried_table(const Layout& layout) {
  return std::make_shared<Table>(layout, Stage{stage::Carried{}, {}, {}});
}

TablePtr plan_rounds(Planner planner, const Tabulation& tabulation, const Shape& tile) {
  stage::Rounds rounds{tabulation.steps, tabulation.state, tabulation.start, {}, tabulation.store};
  if (!tabulation.state) {
    rounds.count = 1;
    for (size_t axis = 0; axis < tile.size(); ++axis)
      rounds.count *= parts_of(tabulation.store.space.shape()[axis], tile[axis]);
    rounds.carried = carried_table(layout_of_cells(1, false));
    rounds.store = store_of_tile(planner.graph(), tabulation.store, tile, rounds.carried);
  }
  planner.rounds = static_cast<double>(rounds.count);
  const double times = rounds.store.space.volume();
  rounds.store = rounds.store.with([&](Ref node) { return planner.plan(Refs{node}, times).outputs[0]; });

  std::unordered_set<TablePtr> varying{rounds.carried};
  std::vector<TablePtr> fixed;
  for (const TablePtr& table : Plan::of(rounds.store.nodes()).stages) {
    if (table == rounds.carried) continue;
    const bool varies =
        std::ranges::any_of(table->stage().inputs, [&](const TablePtr& input) { return varying.contains(input); });
    if (varies) varying.insert(table);
    (varies ? rounds.each : fixed).push_back(table);
  }
  return std::make_shared<Table>(tabulation.layout, Stage{std::move(rounds), fixed, {}});
}

}  // namespace clrun
