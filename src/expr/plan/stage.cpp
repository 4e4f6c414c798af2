#include "expr/plan/stage.hpp"

#include <unordered_set>
#include <utility>

namespace clrun {

Store Store::in_order(Graph& graph, const Space& space, const Refs& values) {
  return {space, graph.integer(1), space.position(graph), graph.integer(0), values};
}

Refs Store::nodes() const {
  Refs all{where, index, leaf};
  all.insert(all.end(), values.begin(), values.end());
  return all;
}

Store Store::with(const std::function<Ref(Ref)>& change) const {
  Store changed{space, change(where), change(index), change(leaf), values};
  for (Ref& value : changed.values) value = change(value);
  return changed;
}

bool Store::covers(Graph& graph, const Layout& layout) const {
  return where->is_integer(1) && index == space.position(graph) && space.size() * values.size() == layout.values();
}

const Stage& Table::stage() const {
  invariant(!is_made(), "a table is made once");
  return *stage_;
}

const Array& Table::values() { return values_ ? *values_ : values_.emplace(layout); }

Array Table::exchange(Array values) {
  invariant(!is_made() && values.layout.bytes() == layout.bytes(), "a table that is not final gets values that fit");
  values = std::exchange(values_, values).value_or(values);
  refocus();
  return values;
}

void Table::finish() {
  values().pages.protect();
  stage_.reset();
}

std::vector<TablePtr> tables_under(const Refs& nodes) {
  std::vector<TablePtr> tables;
  for (const Ref node : nodes_under(nodes)) {
    if (TablePtr table = std::dynamic_pointer_cast<Table>(node->contents)) tables.push_back(std::move(table));
  }
  return tables;
}

Plan Plan::of(Refs outputs) { return {for_tables(tables_under(outputs)).stages, std::move(outputs)}; }

Plan Plan::for_tables(const std::vector<TablePtr>& tables) {
  Plan plan;
  std::unordered_set<const Table*> seen;
  const std::function<void(const TablePtr&)> add = [&](const TablePtr& table) {
    if (table->is_made() || !seen.insert(table.get()).second) return;
    for (const TablePtr& input : table->stage().inputs) add(input);
    plan.stages.push_back(table);
  };
  for (const TablePtr& table : tables) add(table);
  return plan;
}

Layout layout_of_cells(size_t size, bool real) { return {Type(real ? Scalar::f64 : Scalar::i64), {size}}; }

Array make_cells(size_t size, bool real) { return Array(layout_of_cells(size, real)); }

}  // namespace clrun
