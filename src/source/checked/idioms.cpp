#include "source/checked/idioms.hpp"

#include <algorithm>

namespace clrun::checked {
namespace {

bool is_shared_and_volatile(const tree::Node& node) {
  return node.is_expression() && node.type->is_volatile && node.type->space != tree::Space::own;
}

}  // namespace

bool is_atomic(const tree::Node& node) {
  return node.is_built_in_call() && (node.name.starts_with("atomic_") || node.name.starts_with("atom_")) &&
         node.name != "atomic_work_item_fence";
}

Idioms::Idioms(const std::map<size_t, const Node*>& functions) : functions_(functions) {
  for (const auto& [place, function] : functions) has_atomics |= tree::any_node(*function, is_atomic);
  for (const auto& [place, function] : functions) search(*function);
}

bool Idioms::may_release(const Node& assignment) const {
  return has_exchanges_ && is_shared_and_volatile(assignment[0]) && assignment[1].has_value;
}

bool Idioms::calls(const Node& node, const Strings& words, size_t depth) const {
  if (is_atomic(node))
    return std::ranges::any_of(words,
                               [&](const std::string& word) { return node.name.find(word) != std::string::npos; });
  if (!has_atomics || node.kind != Node::Kind::call || !functions_.contains(node.declaration) || depth > 4)
    return false;
  return tree::any_node(*functions_.at(node.declaration),
                        [&](const Node& inner) { return calls(inner, words, depth + 1); });
}

size_t Idioms::end_of_last(const Node& function, const Strings& words) const {
  size_t end = 0;
  tree::for_each_node(function, [&](const Node& node) {
    if (calls(node, words)) end = std::max(end, node.to);
  });
  return end;
}

void Idioms::search(const Node& function) {
  const Strings swaps{"cmpxchg", "compare_exchange"};
  const size_t end_of_swaps = end_of_last(function, swaps);
  const size_t end_of_others = end_of_last(function, {"xchg", "exchange", "min", "max", "_or", "_and", "test_and_set"});
  has_exchanges_ |= end_of_last(function, {"xchg", "exchange"}) > 0;
  std::set<size_t> tested;  // Variables.
  tree::for_each_node(function, [&](const Node& node) {
    if (node.from < end_of_swaps) tolerant_.insert(&node);
    const Node* condition = node.kind == Node::Kind::selection ? nullptr : condition_of(node);
    if (condition == nullptr) return;
    tree::for_each_node(*condition, [&](const Node& part) {
      if (part.from < end_of_others) tolerant_.insert(&part);
      if (part.from < end_of_others && part.kind == Node::Kind::reference) tested.insert(part.declaration);
    });
    if (!node.repeats()) return;
    // A loop that counts is no wait.
    const bool counts =
        node.kind == Node::Kind::for_loop && node[2].kind != Node::Kind::empty && condition->kind != Node::Kind::empty;
    tree::for_each_node(counts ? *condition : node, [&](const Node& part) {
      if (node.from < end_of_swaps && end_of_swaps <= node.to) tolerant_.insert(&part);
      if (has_atomics && is_shared_and_volatile(part)) tolerant_.insert(*awaited_.insert(&part).first);
      may_wait |= calls(part, {""}) || (is_shared_and_volatile(part) && part.type->space != tree::Space::local);
    });
  });
  // The value may go through a variable before it is tested.
  tree::for_each_node(function, [&](const Node& node) {
    if (node.kind == Node::Kind::variable && tested.contains(node.declaration) && !node.parts.empty())
      tolerant_.insert(&node[0].bare());
  });
}

}  // namespace clrun::checked
