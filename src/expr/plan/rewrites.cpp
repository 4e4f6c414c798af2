#include "expr/plan/rewrites.hpp"

namespace clrun {

TablePtr PlanWriter::table(size_t size, bool real, Stage::Work work, const std::vector<TablePtr>& inputs) {
  Stage stage{std::move(work), conditions_, choice_};
  stage.inputs.insert(stage.inputs.end(), inputs.begin(), inputs.end());
  return std::make_shared<Table>(layout_of_cells(size, real), std::move(stage));
}

TablePtr PlanWriter::fill(const Space& space, Ref planned) {
  return table(space.size(), planned->real, stage::Fill{space, planned}, tables_under({planned}));
}

TablePtr PlanWriter::tabulate_for_all(const Space& space, Ref node) {
  TablePtr values = tabulate(space, node);
  planner_.know(node, look_up(values, space.position(graph)));
  return values;
}

TablePtr PlanWriter::order(const Space& rows, const Space& terms, const Refs& keys) {
  Refs name = keys;
  name.insert(name.end(), terms.variables.begin(), terms.variables.end());
  if (const auto known = planner_.orders_.find(name); known != planner_.orders_.end()) return known->second;
  const Space all = joined({rows, terms});
  stage::Order work{{}, terms.size()};
  for (const Ref key : keys) work.keys.push_back(tabulate(all, key));
  return planner_.orders_[name] = table(all.size(), false, work, work.keys);
}

TablePtr PlanWriter::tree(const TablePtr& leaves, const Builtin& combiner) {
  return table(2 * leaves->layout.count(), combiner.gives_real, stage::Tree{leaves, &combiner}, {leaves});
}

void PlanWriter::forbid(const Space& space, Ref truth) {
  if (truth->is_integer(0)) return;
  const Ref planned = plan(truth, space.volume());
  conditions_.push_back(table(0, false, stage::Forbid{space, planned}, tables_under({planned})));
}

Space space_of_terms(const Reduction& over) {
  Space terms{over.body->free};
  std::erase(terms.variables, over.variable);
  terms.variables.push_back(over.variable);
  return terms;
}

}  // namespace clrun
