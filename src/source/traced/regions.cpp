#include "source/traced/regions.hpp"

#include <algorithm>
#include <set>

namespace clrun::traced {
namespace {

using tree::Node;
using Kind = Node::Kind;

/// For each lane of its first argument.
uint64_t operations_in_call(const std::string& name) {
  if (contains({"mad", "fma", "mad24", "mad_hi", "mad_sat", "dot", "length", "fast_length"}, name)) return 2;
  if (contains({"mix", "distance", "fast_distance", "normalize", "fast_normalize", "cross"}, name)) return 3;
  const Strings not_arithmetic{"get_", "convert_", "as_",    "vload", "vstore",  "atom",     "shuffle", "select",
                               "is",   "read_",    "write_", "async", "barrier", "prefetch", "printf"};
  return std::ranges::any_of(not_arithmetic, [&](const std::string& start) { return name.starts_with(start); }) ? 0 : 1;
}

/// Tells what a compiler knows once it has inlined all calls.
class KnownValues {
 public:
  explicit KnownValues(const tree::Tree& tree) {
    std::map<size_t, const Node*> functions;
    for (const Node& node : tree.declarations) {
      if (node.kind == Kind::function && node.body() != nullptr) functions[node.declaration] = &node;
    }
    for (const auto& [place, function] : functions) {
      tree::for_each_node(*function, [&](const Node& node) {
        if (node.kind == Kind::variable && !node.parts.empty()) values_[node.declaration].push_back(node.parts.data());
        if (const Node* variable =
                node.changes() || node.is(Kind::prefix, "&") ? tree::variable_under(node[0]) : nullptr)
          changed_.insert(variable->declaration);
        for (size_t i = 0; node.kind == Kind::call && functions.contains(node.declaration) && i < node.parts.size();
             ++i)
          values_[(*functions[node.declaration])[i].declaration].push_back(&node[i]);
      });
    }
  }

  bool has(const Node& node) {
    if (node.has_value) return true;
    if (node.kind == Kind::reference) {
      const auto [entry, is_new] = known_.try_emplace(node.declaration, false);
      if (is_new && values_.contains(node.declaration) && !changed_.contains(node.declaration))
        entry->second = std::ranges::all_of(values_[node.declaration], [&](const Node* value) { return has(*value); });
      return entry->second;
    }
    const bool computes = node.kind == Kind::parentheses || node.kind == Kind::conversion || node.kind == Kind::cast ||
                          node.kind == Kind::binary || node.kind == Kind::list;
    return computes && std::ranges::all_of(node.parts, [&](const Node& part) { return has(part); });
  }

 private:
  // By declaration.
  std::map<size_t, std::vector<const Node*>> values_;
  std::set<size_t> changed_;
  std::map<size_t, bool> known_;
};

Region::Work work_of(const Node& node, KnownValues& known) {
  const bool is_binary = node.kind == Kind::binary || (node.kind == Kind::assignment && node.name != "=");
  const bool is_call = node.is_built_in_call() && !node.parts.empty() && node.type->is_number();
  Region::Work work{is_binary ? node[1].from : node.from};
  if (!is_binary && !is_call && !(node.changes() && node.name != "=")) return work;
  if (contains({",", "&&", "||"}, node.name)) return work;
  const tree::Type& type = *node[0].type;
  const uint64_t count = std::max(type.lanes(), node.type->lanes()) * (is_call ? operations_in_call(node.name) : 1);
  if (type.scalar().kind != tree::Type::Kind::real) {
    work.integer_operations = count;
    if (contains({"/", "%", "/=", "%="}, node.name) && !known.has(node[1])) work.divisions = count;
  } else if (node.type->scalar().kind == tree::Type::Kind::real) {
    work.flops = count;
  }
  return work;
}

class RegionFinder {
 public:
  explicit RegionFinder(const tree::Tree& tree) : known_(tree) {}

  std::map<const Node*, Region> regions;

  /// `current` is the region that runs up to the statement, or null. Returns the one that goes on after it.
  Region* take_statement(const Node& node, Region* current) {
    if (node.kind == Kind::label) return take_statement(node[0], nullptr);
    if (node.kind == Kind::attributed) return take_statement(node.parts.back(), current);
    if (node.kind == Kind::block) {
      for (const Node& part : node.parts) current = take_statement(part, current);
      return current;
    }
    const auto has_no_value = [](const Node& variable) { return variable.parts.empty(); };
    if (node.kind == Kind::nothing ||
        (node.kind == Kind::declarations && std::ranges::all_of(node.parts, has_no_value)))
      return current;
    Region& region = current != nullptr ? *current : regions[&node];
    region.work.push_back({node.from});
    if (node.is_loop()) {
      take_loop(node, region);
    } else if (node.kind == Kind::branch || node.kind == Kind::selection) {
      take_expression(node[0], region);
      for (size_t arm = 1; arm < node.parts.size(); ++arm) take_statement(node[arm], nullptr);
    } else {
      take_expression(node, region);
    }
    // The copy may stop an item in a loop.
    const auto leads_elsewhere = [](const Node& part) {
      return part.kind == Kind::jump || part.kind == Kind::label || part.is_loop();
    };
    return tree::any_node(node, leads_elsewhere) ? nullptr : &region;
  }

 private:
  void take_loop(const Node& loop, Region& outer) {
    if (loop.kind == Kind::for_loop) {
      take_expression(loop[0], outer);
      take_operand(loop[2]);
    }
    if (const Node* test = condition_of(loop); test != nullptr && !test->has_value) {
      regions[test].work.push_back({test->from});
      take_expression(*test, regions[test]);
    }
    take_statement(body_of(loop), nullptr);
  }

  void take_operand(const Node& node) {
    Region region{.work = {}, .is_statement = false};
    take_expression(node, region);
    if (!region.work.empty()) regions[&node] = std::move(region);
  }

  void take_expression(const Node& node, Region& region) {
    if (node.has_value) return;
    if (node.kind == Kind::statements) {
      take_statement(node[0], &region);
      return;
    }
    if (const Region::Work work = work_of(node, known_); work.flops + work.integer_operations > 0)
      region.work.push_back(work);
    const bool may_skip = (node.kind == Kind::choice || node.is(Kind::binary, "&&") || node.is(Kind::binary, "||")) &&
                          node[0].type->lanes() == 1;
    for (const Node& part : node.parts) {
      if (may_skip && &part != node.parts.data()) {
        take_operand(part);
      } else {
        take_expression(part, region);
      }
    }
  }

  KnownValues known_;
};

}  // namespace

std::map<const Node*, Region> regions_of(const tree::Tree& tree) {
  RegionFinder finder(tree);
  for (const Node& node : tree.declarations) {
    if (node.kind == Kind::function && node.body() != nullptr) finder.take_statement(*node.body(), nullptr);
  }
  return std::move(finder.regions);
}

}  // namespace clrun::traced
