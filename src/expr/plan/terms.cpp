#include "expr/plan/terms.hpp"

#include <algorithm>

#include "expr/ir/simplify.hpp"

namespace clrun {

Terms Terms::of(Graph& graph, Ref reduction) {
  Terms terms{{{Reduction::of(reduction).variable}}, Reduction::of(reduction).body};
  while (terms.body->op == Op::reduce && terms.body->builtin == reduction->builtin) {
    const Ref inner = counted_from_zero(graph, terms.body);
    if (!inner->is_reduction()) break;
    const Reduction over = Reduction::of(inner);
    if (!over.has_constant_ends() || !over.guard->is_integer(1)) break;
    terms.space.variables.push_back(over.variable);
    terms.body = over.body;
  }
  return terms;
}

bool Terms::is_of_a_term(Ref node) const {
  return std::ranges::any_of(space.variables, [&](Ref variable) { return node->depends_on(variable); });
}

Space Terms::others(const Refs& nodes) const {
  Refs variables = free_variables(nodes);
  std::erase_if(variables, [&](Ref variable) { return is_of_a_term(variable); });
  return {variables};
}

Ref counted_from_zero(Graph& graph, Ref reduction) {
  const Reduction over = Reduction::of(reduction);
  const std::optional<int64_t> length = constant_difference(over.end, over.first);
  if (!length || *length < 1 || over.first->is_constant()) return reduction;
  if ((over.first->may_fault || over.end->may_fault) && !over.body->depends_on(over.variable)) return reduction;
  const Ref offset = graph.counter("", static_cast<size_t>(*length));
  Replacements shift{{over.variable, graph.add(over.first, offset)}};
  return graph.rebuild(reduction, Reduction{offset, graph.integer(0), graph.integer(*length),
                                            substitute(graph, over.body, shift), over.guard});
}

bool records_coverage_under(Ref node) {
  return std::ranges::any_of(nodes_under({node}), [](Ref part) { return part->has(records_coverage); });
}

Space joined(std::initializer_list<Space> spaces) {
  Space all;
  for (const Space& space : spaces)
    all.variables.insert(all.variables.end(), space.variables.begin(), space.variables.end());
  return all;
}

}  // namespace clrun
