#include "source/checked/group_flow.hpp"

#include <algorithm>
#include <utility>

namespace clrun::checked {
namespace {

bool is_for_whole_group(const std::string& name) {
  return name == "barrier" || name == "wait_group_events" || name.starts_with("work_group_") ||
         name.starts_with("async_work_group_");
}

bool gives_each_its_own(const tree::Node& call) {
  const auto is_in_name = [&](std::string_view part) { return call.name.find(part) != std::string::npos; };
  return std::ranges::any_of(Strings{"local_id", "global_id", "linear_id", "sub_group", "scan", "atom", "read_image"},
                             is_in_name) ||
         std::ranges::any_of(call.parts, [](const tree::Node& argument) { return argument.type->is_pointer(); });
}

}  // namespace

GroupFlow::GroupFlow(const std::map<size_t, const Node*>& functions) : functions_(functions) {
  for (const auto& [place, function] : functions) find_barriers(*function);
  if (with_barrier_.empty()) return;
  for (size_t known = SIZE_MAX; std::exchange(known, differing_.size()) != differing_.size();) {
    for (const auto& [place, function] : functions) {
      follow(*function, tree::any_node(*function, [](const Node& node) {
        return node.is(Kind::jump, "goto") || node.kind == Kind::assembly;
      }));
    }
  }
}

bool GroupFlow::find_barriers(const Node& node) {
  if (node.kind == Kind::function && !searched_.insert(&node).second) return has_barrier(node);
  bool has_one = node.is_built_in_call() && is_for_whole_group(node.name);
  if (node.kind == Kind::call && functions_.contains(node.declaration))
    has_one = find_barriers(*functions_.at(node.declaration));
  const bool is_decided = (node.kind == Kind::branch || node.kind == Kind::choice) && node[0].has_value;
  for (const Node& part : node.parts) {
    if (!is_decided || (&part == &node[1]) == (node[0].value != 0)) has_one |= find_barriers(part);
  }
  if (has_one) with_barrier_.insert(&node);
  return has_one;
}

bool GroupFlow::may_differ(const Node& expression) const {
  return tree::any_node(expression, [&](const Node& node) {
    switch (node.kind) {
      case Kind::reference: return differing_.contains(node.declaration) || node.type->space == tree::Space::local;
      case Kind::call: return node.declaration == 0 ? gives_each_its_own(node) : differing_.contains(node.declaration);
      case Kind::member:
      case Kind::lanes: return node[0].type->is_pointer();
      case Kind::prefix: return node.name == "*";
      default: return node.kind == Kind::subscript || node.kind == Kind::statements;
    }
  });
}

void GroupFlow::follow(const Node& node, bool is_parted) {
  if (node.kind == Kind::variable && !node.parts.empty() && may_differ(node[0])) differing_.insert(node.declaration);
  if (const Node* variable = node.changes() || node.is(Kind::prefix, "&") ? tree::variable_under(node[0]) : nullptr) {
    if (is_parted || node.name == "&" || may_differ(node)) differing_.insert(variable->declaration);
  }
  for (size_t i = 0; node.kind == Kind::call && functions_.contains(node.declaration) && i < node.parts.size(); ++i) {
    if (may_differ(node[i])) differing_.insert((*functions_.at(node.declaration))[i].declaration);
  }
  if (node.kind == Kind::jump) follow_jump(node, is_parted);

  const bool chooses = node.kind == Kind::branch || node.kind == Kind::selection || node.kind == Kind::choice ||
                       node.is(Kind::binary, "&&") || node.is(Kind::binary, "||");
  // An item may run out of fuel in any loop.
  const bool parts_ways = !has_barrier(node) && (node.repeats() || (chooses && may_differ(node[0])));
  const size_t earlier_partings = partings_;
  path_.push_back(&node);
  for (const Node& part : node.parts) follow(part, is_parted || parts_ways || partings_ != earlier_partings);
  path_.pop_back();
  if (node.is_loop()) partings_ = earlier_partings;
}

void GroupFlow::follow_jump(const Node& jump, bool is_parted) {
  if (!jump.parts.empty() && (is_parted || may_differ(jump[0]))) differing_.insert(path_[0]->declaration);
  if (!is_parted) return;
  const Node* scope = scope_of(jump);
  if (scope == nullptr) {
    ++partings_;
    if (jump.name == "return" && has_barrier(*path_[0])) late_returns_.insert(&jump);
    return;
  }
  const auto outermost = std::ranges::find_if(path_, [&](const Node* node) { return !has_barrier(*node); });
  exits_[outermost == path_.end() ? &jump : *outermost][jump.from] = {&jump, scope};
}

const tree::Node* GroupFlow::scope_of(const Node& jump) const {
  const bool is_goto = jump.name == "goto";
  const auto is_passed = [&](const Node& statement) {
    return has_barrier(statement) && (!is_goto ? statement.from > jump.from
                                               : std::min(jump.from, jump.declaration) <= statement.from &&
                                                     statement.from < std::max(jump.from, jump.declaration));
  };
  bool passes_one = false;
  for (size_t depth = path_.size(); depth-- > 0;) {
    const Node& node = *path_[depth];
    const bool holds_label = is_goto && node.from <= jump.declaration && jump.declaration < node.to;
    if (node.kind == Kind::block) passes_one |= std::ranges::any_of(node.parts, is_passed);
    if (node.repeats() && jump.name != "continue" && !holds_label) passes_one |= has_barrier(node);
    if (depth == 0 || (jump.name == "break" && node.kind == Kind::selection) ||
        (node.is_loop() && !is_goto && jump.name != "return"))
      return passes_one ? &node : nullptr;
  }
  return nullptr;
}

std::vector<GroupFlow::Entry> GroupFlow::entries_of(const Node& selection) const {
  std::vector<Entry> entries;
  size_t settled = 0;
  for (const Node& part : selection[1].parts) {
    const Node* statement = &part;
    for (; statement->kind == Kind::label; statement = statement->parts.data()) {
      if (!statement->name.empty())
        entries.push_back(
            {statement->name == "case" ? std::optional(static_cast<int64_t>(statement->value)) : std::nullopt});
    }
    const bool has_one = has_barrier(*statement);
    while (statement->kind == Kind::block && !statement->parts.empty()) statement = &statement->parts.back();
    if (!has_one && statement->kind != Kind::jump) continue;
    for (; settled < entries.size(); ++settled) entries[settled].barrier = has_one ? part.from : 0;
  }
  return entries;
}

std::vector<GroupFlow::Exit> GroupFlow::exits_from(const Node& statement) const {
  std::vector<Exit> all;
  if (const auto found = exits_.find(&statement); found != exits_.end()) {
    for (const auto& [place, exit] : found->second) all.push_back(exit);
  }
  return all;
}

}  // namespace clrun::checked
