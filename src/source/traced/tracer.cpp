
#include "source/checked/checker.hpp"
#include "source/traced/regions.hpp"
#include "source/traced/traced_copy.hpp"

namespace clrun::traced {
namespace {

using checked::followed_by;
using checked::Value;

/// Adds a step at the start of each region, and an event for each value, test, turn and call. The hooks of accesses and
/// barriers make their own events.
///
/// `clrun->nesting` is a hash of the calls and the turns of loops that an item is in. Items of a warp that reach a site
/// with the same nesting reach it together. `clrun_nesting` is the same as a variable, for the way back out of a loop.
class Tracer : public checked::Checker {
 public:
  Tracer(const ReadProgram& program, const std::string& kernel)
      : Checker(program, kernel, {.is_bounds_only = true, .traces = true}), regions_(regions_of(program.tree)) {
    for (const auto& [place, function] : definitions_) {
      tree::for_each_node(*function, [this](const Node& node) {
        const Node* test = condition_of(node);
        if (test != nullptr && !test->has_value) {
          tests_[test] = &node;
          find_comparisons(*test);
        }
        if (node.repeats()) loops_[&body_of(node)] = &node;
        if (node.kind == Kind::for_loop) find_counters(node);
        if (node.is(Kind::jump, "return") && !node.parts.empty() && node[0].type->is_number())
          returns_[node.parts.data()] = &node;
      });
    }
  }

 private:
  void find_comparisons(const Node& condition) {
    const Node& node = condition.bare();
    if (node.has_value) return;
    if (node.is(Kind::prefix, "!") || node.is(Kind::binary, "&&") || node.is(Kind::binary, "||")) {
      for (const Node& part : node.parts) find_comparisons(part);
    } else if (node.kind == Kind::binary && contains({"<", "<=", ">", ">=", "==", "!="}, node.name) &&
               node[0].type->is_number() && node[1].type->is_number()) {
      for (const Node& side : node.parts) sides_[&side] = &node;
    }
  }

  /// What a loop's step changes is told at the start of each turn.
  void find_counters(const Node& loop) {
    tree::for_each_node(loop[2], [&](const Node& node) {
      if (const Node* variable = variable_changed_by(node)) counters_[&node] = {&loop, variable};
    });
  }

  /// Null if there is none, or it lies in memory, where the store is an event.
  const Node* variable_changed_by(const Node& node) const {
    const Node* variable = node.changes() ? tree::variable_under(node[0]) : nullptr;
    const auto declared = variable != nullptr ? variables_.find(variable->declaration) : variables_.end();
    return declared == variables_.end() || lies_in_memory(*declared->second) ? nullptr : variable;
  }

  std::string telling(std::string_view kind, const Node& at, const Type& type, const std::string& code) {
    return fmt::format("{{ {} = {}; clrun_trace_value(clrun, clrun_{}, {}, (__private const uchar*)&clrun_n, {}); }}",
                       tree::declaration_of(type, "clrun_n"), code, kind, site(at), type.size);
  }

  /// For a declaration or a reference.
  std::string telling_of(const Node& variable) {
    const Type& type = *variable.type;
    if (variable.name.empty() || type.space != tree::Space::own) return "";
    if (type.is_number()) return telling("assigned", variable, type, variable.name);
    if (!type.is_pointer() || lies_in_memory(variable)) return "";
    return fmt::format("clrun_trace_pointer(clrun, {}, {}, (size_t){}, {});", site(variable),
                       checked::or_zero(shadow_of(variable.declaration, type)), variable.name,
                       checked::space_word(type.element->space));
  }

  std::string stepping(const Node& node) {
    return regions_.contains(&node) ? fmt::format("clrun_step(clrun, {});", site(node)) : "";
  }

  [[nodiscard]] std::string hooks() const override { return fmt::format("#define CLRUN_TRACES\n{}", hooks_text()); }

  std::string entry(const Node& function) override {
    std::string text = Checker::entry(function);
    if (&function == &kernel_) text += "clrun_trace_start(clrun);";
    text += fmt::format("const uint clrun_nesting = clrun->nesting; clrun_trace_mark(clrun, clrun_entered, {}, 0);",
                        site(function));
    for (const Node& parameter : function.parts) {
      if (parameter.kind == Kind::variable && (&function != &kernel_ || parameter.type->is_number()))
        text += telling_of(parameter);
    }
    return text;
  }

  std::string turning(const Node& loop) {
    std::string text = fmt::format(
        "clrun->nesting = clrun_nesting = clrun_first + clrun_turn_number; "
        "clrun_turn_start = clrun_trace_turn(clrun, {}, clrun_turn_number++, clrun_turn_start);",
        site(loop));
    for (const auto& [change, counter] : counters_) {
      if (counter.loop == &loop) text += telling_of(*counter.variable);
    }
    return text;
  }

  std::string statement(const Node& node) override {
    std::string text = Checker::statement(node);
    if (node.kind == Kind::declarations) {
      for (const Node& variable : node.parts) text += variable.parts.empty() ? "" : telling_of(variable);
    }
    if (node.repeats()) {
      text = fmt::format(
          "{{ const uint clrun_outer = clrun_nesting, clrun_first = clrun_mix(clrun_outer, {0}); "
          "uint clrun_nesting = clrun_outer, clrun_turn_number = 0, clrun_turn_start = 0; {1} "
          "clrun->nesting = clrun_outer; clrun_trace_mark(clrun, clrun_ended, {0}, 0); }}",
          site(node), text);
    }
    // A goto may have left a loop.
    if (node.is(Kind::label, "")) text.insert(text.find(':') + 1, "clrun->nesting = clrun_nesting;");
    if (!node.is_expression()) text.insert(0, stepping(node));
    const auto loop = loops_.find(&node);
    return loop == loops_.end() ? text : turning(*loop->second) + text;
  }

  std::string calling(const Node& call, const std::string& code) {
    const std::string after =
        "clrun->nesting = clrun_caller;" +
        (call.type->is_number() ? telling("returned", call, *call.type, "clrun_v")
                                : fmt::format("clrun_trace_mark(clrun, clrun_returned, {}, 0);", site(call)));
    return fmt::format(
        "({{ const uint clrun_caller = clrun->nesting; clrun->nesting = clrun_mix(clrun_caller, {}); {}; }})",
        site(call),
        call.type->kind == Type::Kind::nothing ? code + ";" + after + "(void)0" : followed_by(*call.type, code, after));
  }

  Value value(const Node& node) override {
    Value result = Checker::value(node);
    std::string& code = result.code;
    if (node.kind == Kind::call && !node.is_built_in_call()) code = calling(node, code);
    std::string events;
    if (node.is_built_in_call() && node.name.starts_with("read_image"))
      events += telling("assigned", node, *node.type, "clrun_v");
    if (const Node* variable = variable_changed_by(node); variable != nullptr && !counters_.contains(&node))
      events += telling_of(*variable);
    if (const auto side = sides_.find(&node); side != sides_.end())
      events += telling(&node == side->second->parts.data() ? "left_side" : "right_side", *side->second, *node.type,
                        "clrun_v");
    if (returns_.contains(&node)) events += telling("gave", *returns_[&node], *node.type, "clrun_v");
    if (const auto test = tests_.find(&node); test != tests_.end())
      events += fmt::format("clrun_trace_mark(clrun, clrun_tested, {}, {}clrun_v);", site(*test->second),
                            test->second->kind == Kind::selection ? "" : "!!");
    if (!events.empty()) code = followed_by(*node.type, "(" + code + ")", events);
    if (regions_.contains(&node)) code = fmt::format("({{ {} {}; }})", stepping(node), code);
    return result;
  }

  struct Counter {
    const Node* loop;
    const Node* variable;
  };
  /// The text of the copy must not depend on addresses, or no cache would hold it.
  struct InTextOrder {
    bool operator()(const Node* a, const Node* b) const {
      return std::pair(a->from, a->to) < std::pair(b->from, b->to);
    }
  };

  std::map<const Node*, Region> regions_;
  std::map<const Node*, const Node*> tests_;              ///< Statements, by their conditions.
  std::map<const Node*, const Node*> sides_;              ///< Comparisons, by their operands.
  std::map<const Node*, const Node*> returns_;            ///< By their values.
  std::map<const Node*, const Node*> loops_;              ///< By their bodies.
  std::map<const Node*, Counter, InTextOrder> counters_;  ///< By what changes them.
};

}  // namespace

checked::Copy copy_of(const ReadProgram& program, const std::string& kernel) { return Tracer(program, kernel).copy(); }

}  // namespace clrun::traced
