#include "source/checked/checker.hpp"

namespace clrun::checked {
namespace {

/// As for (int k = 0; k < 16; ++k) with no loop inside, and no change of k. It needs no fuel.
bool is_short(const tree::Node& loop) {
  using Kind = tree::Node::Kind;
  constexpr double most_turns = 256;
  if (loop.kind != Kind::for_loop || loop[0].kind != Kind::declarations || loop[0].parts.size() != 1 ||
      !loop[1].is(Kind::binary, "<") || loop[2].name != "++")
    return false;
  const tree::Node& counter = loop[0][0];
  const auto is_counter = [&](const tree::Node& node) { return node.bare().declaration == counter.declaration; };
  const auto may_go_on = [&](const tree::Node& node) {
    return node.repeats() || (node.kind == Kind::call && !node.is_built_in_call()) ||
           ((node.changes() || node.is(Kind::prefix, "&")) && is_counter(node[0]));
  };
  return counter.type->size >= 4 && !counter.parts.empty() && counter[0].has_value && is_counter(loop[1][0]) &&
         loop[1][1].has_value && loop[1][1].value - counter[0].value <= most_turns && is_counter(loop[2][0]) &&
         !tree::any_node(loop[3], may_go_on);
}

}  // namespace

/// The jumps that need a vote lead to the end of the statement, where all items take it.
std::string Checker::statement(const Node& node) {
  const std::vector<GroupFlow::Exit> exits = flow_.exits_from(node);
  if (exits.empty()) return statement_itself(node);
  std::string votes;
  for (const auto& [taken, scope] : exits) {
    detours_[taken] = fmt::format("clrun_exit = {}; goto clrun_after{};", site(*taken), node.from);
    votes += fmt::format("if (clrun_vote(clrun, {0}, {1}, clrun_taken == {0}, false)) {2}\n", site(*taken),
                         site(*scope), bare_jump(*taken));
  }
  return fmt::format("{{ {} clrun_after{}: ; const uint clrun_taken = clrun_exit; clrun_exit = 0;\n{}}}",
                     statement_itself(node), node.from, votes);
}

std::string Checker::statement_itself(const Node& node) {
  switch (node.kind) {
    case Kind::declarations: {
      const auto [before, text] = declarations(node);
      return before + text;
    }
    case Kind::branch: {
      const std::string test = condition(node[0], node, flow_.has_barrier(node[1]));
      const std::string yes = statement(node[1]);
      return fmt::format("{{ if ({}) {{ {} }}{} {}}}", test, yes,
                         node.parts.size() > 2 ? fmt::format(" else {{ {} }}", statement(node[2])) : "", leaving(node));
    }
    case Kind::selection: {
      const std::string test = used(node[0], "branch");
      return fmt::format("{{ switch ({}) {} {}}}", test, statement(node[1]), leaving(node));
    }
    case Kind::for_loop:
    case Kind::while_loop:
    case Kind::do_loop: return loop(node);
    case Kind::jump: return jump(node);
    case Kind::attributed: return statement(node.parts.back());
    case Kind::assembly: return between(node.from, end_of(node));
    case Kind::other: return value(node).code;
    default: return Rewriter::statement(node);
  }
}

std::string Checker::leaving(const Node& scope) {
  return flow_.has_barrier(scope) ? fmt::format("clrun_leave(clrun, {});", site(scope)) : "";
}

std::string Checker::condition(const Node& node, const Node& whole, std::optional<bool> towards_barrier) {
  std::string test = used(node, "branch");
  bool governs_barrier = whole.is_loop() && flow_.has_barrier(whole);
  for (const Node& part : whole.parts) governs_barrier |= &part != &node && flow_.has_barrier(part);
  if (!towards_barrier || !governs_barrier || !flow_.may_differ(node)) return test;
  return fmt::format("clrun_vote(clrun, {}, {}, ({}), {})", site(whole), site(whole), test, *towards_barrier);
}

std::string Checker::loop(const Node& node) {
  const bool is_for = node.kind == Kind::for_loop;
  const Node& test = node[node.kind == Kind::while_loop ? 0 : 1];
  std::pair<std::string, std::string> start{"", ";"};
  if (is_for && node[0].kind != Kind::empty)
    start = node[0].kind == Kind::declarations ? declarations(node[0])
                                               : std::pair{std::string(), expression(node[0]) + ";"};
  std::string goes_on = test.kind == Kind::empty ? "1" : condition(test, node, true);
  const bool has_fuel = node.repeats() && !(options_.is_bounds_only && is_short(node));
  if (has_fuel) {
    goes_on = flow_.has_barrier(node)
                  ? fmt::format("clrun_group_turn(clrun, {}, ++clrun_turns) && ({})", site(node), goes_on)
                  : fmt::format("({}) && clrun_turn(clrun, {}, ++clrun_turns)", goes_on, site(node));
  }
  const std::string step = is_for && node[2].kind != Kind::empty ? expression(node[2]) : "";
  const std::string body = statement(node.kind == Kind::do_loop ? node[0] : node.parts.back());
  const std::string text = node.kind == Kind::do_loop
                               ? fmt::format("do {{ {} }} while ({});", body, goes_on)
                               : fmt::format("for ({} {}; {}) {{ {} }}", start.second, goes_on, step, body);
  return fmt::format("{{ uint clrun_turns = 0; {}{} {} {}}}", start.first, has_fuel ? "\n#pragma unroll 1\n" : "", text,
                     leaving(node));
}

std::string Checker::bare_jump(const Node& node) {
  if (node.name == "return") return "goto clrun_done;";
  std::string text = between(node.from, end_of(node));
  if (node.name != "goto" || node.declaration > node.from || flow_.has_barrier(*function_)) return text;
  return fmt::format("{{ if (clrun_turn(clrun, {}, clrun->turns)) {} goto clrun_done; }}", site(node), text);
}

std::string Checker::jump(const Node& node) {
  std::string result;
  if (!node.parts.empty()) {
    const Type& type = *function_->type;
    const Value given = value(node[0]);
    result = (type.kind == Type::Kind::nothing ? "" : "clrun_result = ") + given.code + ";";
    if (type.is_number() && !given.shadow.empty()) shaded_.insert(function_->declaration);
    if (type.is_aggregate()) result += noting("clrun_result_shadow", type, given.shadow);
    if (type.is_number() || type.is_pointer())
      result += fmt::format("clrun_result_shadow = {};", or_zero(given.shadow));
  }
  const auto detour = detours_.find(&node);
  return fmt::format("{{ {} {} }}", result, detour != detours_.end() ? detour->second : bare_jump(node));
}

}  // namespace clrun::checked
