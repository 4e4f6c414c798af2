#include "check/tolerance/facts.hpp"

#include <algorithm>

#include "expr/ir/simplify.hpp"

namespace clrun {
namespace {

bool depends_on_any(Ref node, const Refs& variables) {
  return std::ranges::any_of(variables, [&](Ref variable) { return node->depends_on(variable); });
}

/// Whether a load reads another drawn value for each combination of `variables`.
bool draws_afresh(Ref node, const Refs& variables, Scatter least) {
  return node->op == Op::load && node->contents->scatter >= least && std::ranges::all_of(variables, [&](Ref variable) {
           return moves_with(node->index(), variable) || moves_with(node->leaf(), variable);
         });
}

bool varies_only_by_draws(Ref term, const Refs& variables) {
  Refs pending{term};
  std::unordered_map<Ref, bool> seen;
  while (!pending.empty()) {
    const Ref node = pending.back();
    pending.pop_back();
    if (!depends_on_any(node, variables) || !seen.try_emplace(node).second) continue;
    if (node->op != Op::apply && !draws_afresh(node, variables, Scatter::independent)) return false;
    if (node->op == Op::apply) pending.insert(pending.end(), node->args.begin(), node->args.end());
  }
  return depends_on_any(term, variables);
}

bool has_independent_sign(Ref term, const Refs& variables) {
  const Refs factors = operands_of(term, Role::multiply);
  return std::ranges::any_of(factors, [&](const Ref& factor) {
    const Ref load = factor->is(Role::to_real) ? factor->operand() : factor;
    const auto reads_the_same = [&](const Ref& other) {
      return &other != &factor &&
             std::ranges::any_of(nodes_under({other}), [&](Ref part) { return part->contents == load->contents; });
    };
    return draws_afresh(load, variables, Scatter::symmetric) && std::ranges::none_of(factors, reads_the_same);
  });
}

}  // namespace

double Facts::resolution(Ref node) {
  if (const auto known = resolutions_.find(node); known != resolutions_.end()) return known->second;
  const double derived = std::min(derive_resolution(node), 1.0);
  return resolutions_[node] = derived < finest_resolution ? 0 : derived;
}

double Facts::derive_resolution(Ref node) {
  if (!node->real || node->is(Role::to_real) || node->is(Role::whole)) return 1;
  if (node->is_constant()) return resolution_of(real_of(node->value));
  double finest = 1;
  if (node->op == Op::load) {
    if (node->contents->estimate) return 0;
    for (Cell leaf = node->leaf()->range.low; leaf <= node->leaf()->range.high; ++leaf)
      finest = std::min(finest, node->contents->resolution(static_cast<size_t>(leaf)));
    return finest;
  }
  if (node->op == Op::variable || node->op == Op::loop) return 0;
  if (node->is(Role::multiply)) return resolution(node->left()) * resolution(node->right());
  if (node->is(Role::divide))
    return is_power_of_two(node->right()) ? resolution(node->left()) / std::fabs(real_of(node->right()->value)) : 0;

  for (const Ref source : sources_of(node)) finest = std::min(finest, resolution(source));
  if (node->op == Op::nth) return finest;
  switch (node->builtin->role) {
    case Role::multiply: return finest == 1 ? 1 : 0;
    case Role::approximate: return 0;
    case Role::other: return node->traits().converts_to ? finest : 0;
    default: return finest;
  }
}

bool Facts::is_irregular(Ref node) {
  if (node->op == Op::load) return node->contents->scatter != Scatter::regular;
  if (const auto known = irregular_.find(node); known != irregular_.end()) return known->second;
  return irregular_[node] = std::ranges::any_of(sources_of(node), [&](Ref source) { return is_irregular(source); });
}

bool Facts::is_fine(Ref node) {
  if (node->op == Op::load || resolution(node) > 0) return resolution(node) == 0 && is_irregular(node);
  if (const auto known = fine_.find(node); known != fine_.end()) return known->second;
  return fine_[node] = std::ranges::any_of(sources_of(node), [&](Ref source) { return is_fine(source); });
}

bool is_random_walk(Ref term, const Refs& variables) {
  return has_independent_sign(term, variables) || varies_only_by_draws(term, variables);
}

bool is_power_of_two(Ref node) {
  const double size = std::fabs(real_of(node->value));
  return node->is_constant() && node->real && std::isfinite(size) && resolution_of(size) == size;
}

}  // namespace clrun
