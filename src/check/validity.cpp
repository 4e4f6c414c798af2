#include "check/validity.hpp"

#include <algorithm>

#include "check/compare/weakness.hpp"
#include "expr/evaluator.hpp"

namespace clrun {
namespace {

/// A truth: whether a wanted value fits the integers that a kernel leaves on the left side.
Ref fits(Graph& graph, const Claim& claim, size_t lane) {
  const Lane& want = claim.right[lane];
  Scalar type = claim.left[lane].type;
  for (const Ref load : claim.target ? Refs() : results_in(claim)) type = std::min(type, load->type);
  const bool wraps = claim.target && is_unsigned(type) && !want.node->real;
  if (is_float(type) || wraps) return graph.integer(1);
  // The reference wraps at 64 bits itself, so a result near that may have done so.
  const double most = std::min(static_cast<double>(highest(type)), 0x1p56);
  const Ref value = graph.to_real(want.node, want.type);
  return graph.both(graph.at_most(graph.real(is_unsigned(type) ? 0 : -most - 1), value),
                    graph.at_most(value, graph.real(most)));
}

/// The operands that are meant to stay within a range, and by their types need not.
Refs keys_under(const Refs& roots) {
  const auto reads = [](Ref node) {
    return std::ranges::any_of(nodes_under({node}), [](Ref part) { return part->op == Op::load; });
  };
  Refs keys;
  for (const Ref node : nodes_under(roots)) {
    if (node->op != Op::apply || node->args.size() != 2 || node->operand()->real) continue;
    if (node->traits().shifts && !node->right()->range.within(0, 63)) keys.push_back(node->right());
    if (!node->is(Role::equal) && !node->is(Role::not_equal) && !node->is(Role::less) && !node->is(Role::less_equal))
      continue;
    for (const auto& [key, bin] :
         {std::pair(node->operand(), node->right()), std::pair(node->right(), node->operand())}) {
      if (!bin->is_constant() && !reads(bin) && !key->range.within(bin->range.low, bin->range.high))
        keys.push_back(key);
    }
  }
  return keys;
}

}  // namespace

Validity validity_of(const Check& check, const Scope& scope) {
  Validity validity;
  if (check.repeat || check.that.kind != Syntax::Kind::assignment) return validity;
  try {
    Graph graph;
    Evaluator evaluator(graph);
    const Claim claim = lower_claim(check, scope, graph, [&](Ref end) { return evaluator.evaluate(end); });
    Refs roots = nodes_of(claim.right);
    roots.push_back(claim.where);
    for (const Contents* contents : steering_contents(claim.roots())) add_once(validity.counts, contents->name);
    for (const Ref node : nodes_under(keys_under(roots))) {
      if (node->op == Op::load) add_once(validity.keys, node->contents->name);
    }
    for (const Ref node : nodes_under(roots)) {
      if (node->op != Op::load) continue;
      if (node->contents->is_result) return validity;
      if (!contains(validity.counts, node->contents->name)) add_once(validity.operands, node->contents->name);
    }
    Ref all_fit = graph.integer(1);
    for (size_t lane = 0; lane < claim.right.size(); ++lane) all_fit = graph.both(all_fit, fits(graph, claim, lane));
    // The values are outputs too, so that their faults are met.
    roots.insert(roots.begin(), graph.both(claim.where, graph.is_not(all_fit)));
    if (claim.target) roots.push_back(claim.target->index);
    validity.is_valid = !evaluator.compile(claim.space, roots, Faults::stop).total_exceeds(0);
  } catch (const Error&) {
    validity.is_valid = false;
  }
  return validity;
}

}  // namespace clrun
