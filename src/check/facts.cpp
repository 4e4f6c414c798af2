#include "check/facts.hpp"

#include <algorithm>

namespace clrun {
namespace {

bool keeps_whole(Ref node) {
  if (node->op != Op::apply) return node->op == Op::reduce || node->op == Op::nth;
  constexpr std::array roles{Role::add, Role::subtract, Role::multiply, Role::negate,
                             Role::abs, Role::min,      Role::max,      Role::select};
  return std::ranges::find(roles, node->builtin->role) != roles.end() || node->builtin->name == "$float";
}

}  // namespace

bool Facts::is_whole(Ref node) {
  if (!node->real || node->is(Role::to_real) || node->is(Role::whole)) return true;
  if (node->is_constant()) return real_of(node->value) == std::trunc(real_of(node->value));
  if (node->op == Op::load) {
    for (Cell leaf = node->args[1]->range.low; leaf <= node->args[1]->range.high; ++leaf) {
      if (!node->contents->is_whole(static_cast<size_t>(leaf))) return false;
    }
    return true;
  }
  if (const auto known = whole_.find(node); known != whole_.end()) return known->second;
  return whole_[node] =
             keeps_whole(node) && std::ranges::all_of(sources_of(node), [&](Ref source) { return is_whole(source); });
}

bool Facts::is_noisy(Ref node) {
  if (node->op == Op::load) return node->contents->noisy;
  if (const auto known = noisy_.find(node); known != noisy_.end()) return known->second;
  return noisy_[node] = std::ranges::any_of(sources_of(node), [&](Ref source) { return is_noisy(source); });
}

Scalar precision_of(const Refs& roots) {
  bool doubles = false;
  for (const Ref node : nodes_under(roots)) {
    if (node->op != Op::load || !node->real) continue;
    if (node->type != Scalar::f64) return Scalar::f32;
    doubles = true;
  }
  return doubles ? Scalar::f64 : Scalar::f32;
}

}  // namespace clrun
