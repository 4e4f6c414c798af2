#include "expr/plan/stage.hpp"

#include <unordered_set>

namespace clrun {
namespace {

Layout layout_of_cells(size_t size, bool real) { return {Type(real ? Scalar::f64 : Scalar::i64), {size}}; }

}  // namespace

Table::Table(size_t size, bool real, Stage stage)
    : Contents("table", layout_of_cells(size, real)), stage_(std::move(stage)) {}

const Stage& Table::stage() const {
  invariant(!is_made(), "a table is made once");
  return *stage_;
}

const Array& Table::values() const {
  invariant(is_made(), "a table is made before it is read");
  return *values_;
}

void Table::set(Array values) {
  invariant(values.layout.count() == layout.count(), "a stage fills its table");
  values.pages.protect();
  values_ = std::move(values);
  stage_.reset();
}

std::vector<TablePtr> tables_under(const Refs& nodes) {
  std::vector<TablePtr> tables;
  for (const Ref node : nodes_under(nodes)) {
    if (TablePtr table = std::dynamic_pointer_cast<Table>(node->contents)) tables.push_back(std::move(table));
  }
  return tables;
}

Plan Plan::of(Refs outputs) {
  Plan plan{{}, std::move(outputs)};
  std::unordered_set<const Table*> seen;
  const std::function<void(const TablePtr&)> add = [&](const TablePtr& table) {
    if (table->is_made() || !seen.insert(table.get()).second) return;
    for (const TablePtr& input : table->stage().inputs) add(input);
    plan.stages.push_back(table);
  };
  for (const TablePtr& table : tables_under(plan.outputs)) add(table);
  return plan;
}

Array make_cells(size_t size, bool real) { return Array(layout_of_cells(size, real)); }

}  // namespace clrun
