#include "expr/plan/planner.hpp"

#include <algorithm>

#include "expr/plan/rewrites.hpp"

namespace clrun {
namespace {

/// Below this many terms in all, no plan beats running the reduction as written.
constexpr double least_work = 4096;

/// A flat index that is only used as i / n and i % n stands for a row and a column. This gives each a variable, and
/// returns in `meanings` what they stand for.
Ref with_digits_as_variables(Graph& graph, Ref node, Replacements& meanings) {
  for (const Ref variable : Refs(node->free)) {
    Replacements digits;
    for (const Ref part : nodes_under({node})) {
      const bool digit =
          part->is(Role::divide) || part->is(Role::remainder) || part->is(Role::shift_right) || part->is(Role::bit_and);
      if (digit && part->left() == variable && part->right()->is_constant() && !part->real)
        digits[part] = graph.variable("", part->range);
    }
    Replacements done = digits;
    const Ref split = substitute(graph, node, done);
    if (split->depends_on(variable)) continue;
    for (const auto& [part, stand_in] : digits) meanings[stand_in] = part;
    node = split;
  }
  return node;
}

}  // namespace

Plan Planner::plan(const Refs& outputs, double times, Ref varying) {
  varying_ = varying;
  Refs planned;
  for (const Ref output : outputs) planned.push_back(plan(output, times));
  return Plan::of(std::move(planned));
}

void Planner::avoid(const Choice& choice) {
  const bool is_new = avoided_.insert(choice).second;
  invariant(is_new, "a plan has no choice that was to be avoided");
  std::erase_if(orders_, [](const auto& entry) { return !entry.second->is_made(); });
  // The tables that have been made stay in use. Whatever waits for another is planned again.
  std::erase_if(planned_, [](const auto& entry) { return !Plan::of({entry.second.node}).stages.empty(); });
}

Planner Planner::afresh() const {
  Planner fresh(graph_);
  fresh.largest_table = largest_table;
  fresh.avoided_ = avoided_;
  return fresh;
}

Ref Planner::plan(Ref node, double times) {
  if (const auto found = planned_.find(node); found != planned_.end() && times <= 4 * found->second.times)
    return found->second.node;
  if (const Ref looked_up = node->is_reduction() ? tabulated(node, times) : nullptr)
    return (planned_[node] = {looked_up, INFINITY}).node;
  return (planned_[node] = {plan_operands(node, times), times}).node;
}

Ref Planner::plan_operands(Ref node, double times) {
  Refs args;
  for (const Ref arg : node->args) {
    const bool is_repeated = node->is_reduction() && arg == Reduction::of(node).body;
    args.push_back(plan(arg, is_repeated ? times * typical_length(Reduction::of(node)) : times));
  }
  return graph_.rebuild(node, args);
}

/// A look-up that replaces a reduction, or null.
Ref Planner::tabulated(Ref node, double times) {
  Reduction over = Reduction::of(node);
  if (times * typical_length(over) < least_work || (varying_ != nullptr && node->depends_on(varying_)) ||
      avoided_.contains({over.variable, Rewrite::hoist}))
    return nullptr;
  // A table covers elements that the guard keeps out. If one of those faults, so does the stage.
  over.guard = graph_.integer(1);
  const Ref unguarded = graph_.rebuild(node, over);
  if (!unguarded->is_reduction()) return plan(unguarded, times);
  return rewritten(unguarded, times);
}

Ref Planner::rewritten(Ref node, double times) {
  const Ref variable = Reduction::of(node).variable;
  const auto attempt = [&](Rewrite which, const auto& rewrite) -> Ref {
    if (avoided_.contains({variable, which})) return nullptr;
    PlanWriter rewriter(*this, {variable, which});
    return rewrite(rewriter, node, times);
  };
  if (const Ref accumulated = attempt(Rewrite::accumulate, accumulate_once)) return accumulated;
  if (const Ref grouped = attempt(Rewrite::group, group_by_key)) return grouped;
  Replacements meanings;
  node = with_digits_as_variables(graph_, counted_from_zero(graph_, node), meanings);
  if (!node->is_reduction()) return nullptr;
  for (const auto& [which, rewrite] :
       {std::pair{Rewrite::sort, &sort_once}, {Rewrite::multiply, &multiply_matrices}, {Rewrite::hoist, &hoist}}) {
    if (const Ref replacement = attempt(which, rewrite)) return substitute(graph_, replacement, meanings);
  }
  return nullptr;
}

}  // namespace clrun
