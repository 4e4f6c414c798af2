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

bool goes_back(const tree::Node& jump) { return jump.name == "goto" && jump.declaration < jump.from; }

}  // namespace

/// The jumps that need a vote lead to the end of the statement, where all items take it.
std::string Checker::statement(const Node& node) {
  const std::vector<GroupFlow::Exit> exits = flow_.exits_from(node);
  if (exits.empty()) return statement_itself(node);
  std::string votes;
  for (const auto& [taken, scope] : exits) {
    detours_[taken] = fmt::format("clrun_exit = {}; goto clrun_after{};", site(*taken), node.from);
    votes += fmt::format("if (clrun_vote(clrun, {0}, {1}, clrun_taken == {0}, {2})) {3}\n", site(*taken), site(*scope),
                         goes_back(*taken), bare_jump(*taken));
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
    case Kind::block: return flow_.has_barrier(node) ? block_with_barrier(node) : Rewriter::statement(node);
    case Kind::branch: {
      const std::string test = condition(node[0], node, flow_.has_barrier(node[1]));
      const auto arm = [&](const Node& part) {
        return fmt::format("{{ {} {}}}", statement(part),
                           flow_.has_barrier(part) && part.kind != Kind::block ? "clrun_rejoin(clrun);" : "");
      };
      const std::string yes = arm(node[1]);
      return fmt::format("{{ if ({}) {}{} {}}}", test, yes, node.parts.size() > 2 ? " else " + arm(node[2]) : "",
                         leaving(node));
    }
    case Kind::selection: {
      const std::string test = selector(node);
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

/// Items that return after its last barrier go to its end first, so that all leave it by one way.
std::string Checker::block_with_barrier(const Node& block) {
  const size_t outer = std::exchange(block_, block.from);
  std::string text;
  size_t done = block.from;
  for (const Node& part : block.parts) {
    text += between(done, part.from) + statement(part);
    if (flow_.has_barrier(part) && tree::any_node(part, [&](const Node& node) { return flow_.is_late_return(node); }))
      text += fmt::format("clrun_rejoin(clrun); if (clrun_is_late) goto clrun_end{};", block_);
    done = end_of(part);
  }
  block_ = outer;
  return fmt::format("{}{} clrun_end{}: clrun_rejoin(clrun); }}", text, between(done, block.to - 1), block.from);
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

/// The group votes on each barrier that a case leads to. Items that would not get there take another's case.
std::string Checker::selector(const Node& selection) {
  std::string test = used(selection[0], "branch");
  if (!flow_.has_barrier(selection[1]) || !flow_.may_differ(selection[0])) return test;
  const std::vector<GroupFlow::Entry> entries = flow_.entries_of(selection);
  int64_t unlisted = 0;
  while (std::ranges::any_of(entries, [&](const GroupFlow::Entry& entry) { return entry.value == unlisted; }))
    ++unlisted;
  std::string cases;
  std::string votes;
  std::set<size_t> asked{0};
  for (const auto& [value, barrier] : entries) {
    cases += fmt::format("{}: clrun_y = {}; break;", value ? fmt::format("case {}", *value) : "default", barrier);
    if (asked.insert(barrier).second)
      votes += fmt::format(
          "if (clrun_vote(clrun, {0}, {0}, clrun_y == {1}, true)) {{ if (clrun_y != {1}) clrun_x = {2}; }} else ",
          site(selection), barrier, value.value_or(unlisted));
  }
  return fmt::format("({{ {} clrun_x = {}; uint clrun_y = 0; switch (clrun_x) {{ {} }} {} {{}} clrun_x; }})",
                     selection[0].type->name, test, cases, votes);
}

std::string Checker::loop(const Node& node) {
  const bool is_for = node.kind == Kind::for_loop;

  std::pair<std::string, std::string> start{"", ";"};
  if (is_for && node[0].kind != Kind::empty)
    start = node[0].kind == Kind::declarations ? declarations(node[0])
                                               : std::pair{std::string(), expression(node[0]) + ";"};
  const Node* test = condition_of(node);
  std::string goes_on = test == nullptr ? "1" : condition(*test, node, true);
  const bool has_fuel = node.repeats() && !(options_.is_bounds_only && is_short(node));
  if (has_fuel) {
    goes_on = flow_.has_barrier(node)
                  ? fmt::format("clrun_group_turn(clrun, {}, ++clrun_turns) && ({})", site(node), goes_on)
                  : fmt::format("({}) && clrun_turn(clrun, {}, ++clrun_turns)", goes_on, site(node));
  }
  const std::string step = is_for && node[2].kind != Kind::empty ? expression(node[2]) : "";
  const std::string body = statement(body_of(node));
  const std::string text = node.kind == Kind::do_loop
                               ? fmt::format("do {{ {} }} while ({});", body, goes_on)
                               : fmt::format("for ({} {}; {}) {{ {} }}", start.second, goes_on, step, body);
  return fmt::format("{{ uint clrun_turns = 0; {}{} {} {}}}", start.first, has_fuel ? "\n#pragma unroll 1\n" : "", text,
                     leaving(node));
}

std::string Checker::bare_jump(const Node& node) {
  if (flow_.is_late_return(node)) return fmt::format("clrun_is_late = true; goto clrun_end{};", block_);
  if (node.name == "return") return "goto clrun_done;";
  std::string text = between(node.from, end_of(node));
  if (!goes_back(node)) return text;
  if (detours_.contains(&node))
    return fmt::format("{{ if (clrun_group_turn(clrun, {}, clrun->group_turns)) {} }}", site(*function_), text);
  return fmt::format("{{ if (clrun_turn(clrun, {}, clrun->turns)) {} {} }}", site(node), text,
                     flow_.has_barrier(*function_) ? "" : "goto clrun_done;");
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
