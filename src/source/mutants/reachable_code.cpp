#include "source/mutants/reachable_code.hpp"

#include <algorithm>
#include <set>

#include "source/mutants/spellings.hpp"

namespace clrun {
namespace {

ValueKind value_kind_of(const tree::Type& type) {
  const tree::Type& lane = type.scalar();
  ValueKind kind{ValueKind::other, 0, type.lanes(), lane.is_signed || lane.kind == tree::Type::Kind::real};
  if (lane.kind == tree::Type::Kind::integer && lane.name != "bool") kind.sort = ValueKind::integer;
  if (lane.kind == tree::Type::Kind::real) kind.sort = ValueKind::real;
  if (lane.is_pointer()) kind.sort = ValueKind::pointer;
  if (kind.is_number()) kind.size = lane.size;
  return kind;
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// As a compiler knows it, also for 0 && x.
std::optional<double> known_value(const tree::Node& expression) {
  const tree::Node& node = expression.bare();
  if (node.has_value) return node.value;
  if (node.kind != tree::Node::Kind::binary || (node.name != "&&" && node.name != "||")) return std::nullopt;
  const std::optional<double> left = known_value(node[0]);
  return left && (*left != 0) == (node.name == "||") ? std::optional<double>(*left != 0) : std::nullopt;
}

Code joining(Code::Kind kind, std::vector<Code> parts) {
  Code whole;
  whole.kind = kind;
  whole.parts = std::move(parts);
  whole.has_effect = std::ranges::any_of(whole.parts, &Code::has_effect);
  whole.waits = std::ranges::any_of(whole.parts, &Code::waits);
  whole.reads_data = std::ranges::any_of(whole.parts, &Code::reads_data);
  return whole;
}

class CodeReader {
 public:
  using Node = tree::Node;
  using Kind = Node::Kind;

  explicit CodeReader(const std::list<ReadProgram>& programs) {
    for (const ReadProgram& program : programs) units_.push_back({program, Spellings(program)});
    unit_ = &units_.front();
  }

  /// Reads the function of a name, in whichever unit it is. Returns whether it waits, if there is one.
  std::optional<bool> add_function(const std::string& name, size_t declaration = 0) {
    for (const bool is_exact : {true, false}) {
      for (const Unit& unit : units_) {
        for (const Node& node : unit.program.tree.declarations) {
          if (node.body() != nullptr &&
              (is_exact ? &unit == unit_ && node.declaration == declaration : node.name == name))
            return add_function(unit, node);
        }
      }
    }
    return std::nullopt;
  }

  ReachableCode code;

 private:
  struct Unit {
    const ReadProgram& program;
    Spellings spellings;
  };

  bool add_function(const Unit& unit, const Node& definition) {
    const auto [known, is_new] = waits_.try_emplace(&definition);
    if (!is_new) return known->second;
    const Unit* const callers = std::exchange(unit_, &unit);
    Code body = read(*definition.body());
    unit_ = callers;
    known->second = body.waits;
    code.functions.push_back(std::move(body));
    return known->second;
  }

  /// `outer` is for the expression that the parts are in.
  Code with_parts(Code::Kind kind, std::span<const Node> nodes, const Alignment* outer = nullptr) {
    std::vector<Code> parts;
    for (const Node& node : nodes) parts.push_back(read(node, outer));
    return joining(kind, std::move(parts));
  }

  Code read(const Node& node, const Alignment* outer = nullptr) {
    if (node.is_expression()) return read_expression(node, outer);
    switch (node.kind) {
      case Kind::variable: return read_variable(node);
      case Kind::branch: return read_choice(Code::Kind::branch, node, nullptr);
      case Kind::for_loop:
      case Kind::while_loop:
      case Kind::do_loop: return read_loop(node);
      case Kind::selection: return read_switch(node);
      case Kind::block: return read_block(node.parts, true);
      case Kind::jump: return with_parts(Code::Kind::jump, node.parts);
      case Kind::empty:
      case Kind::assembly: return {};
      default: return with_parts(Code::Kind::block, node.parts);
    }
  }

  /// What follows a jump is dead, up to a label.
  Code read_block(std::span<const Node> statements, bool heeds_cases) {
    std::vector<Code> parts;
    for (const Node& each : statements) {
      if (parts.empty() || !parts.back().ends_in_jump() ||
          (each.kind == Kind::label && (each.name.empty() || heeds_cases)))
        parts.push_back(read(each));
    }
    return joining(Code::Kind::block, std::move(parts));
  }

  static bool has_label(const Node& statement, std::optional<double> value) {
    return statement.kind == Kind::label &&
           ((value ? statement.name == "case" && statement.value == value : statement.name == "default") ||
            has_label(statement[0], value));
  }

  Code read_switch(const Node& node) {
    const std::optional<double> known = known_value(node[0]);
    if (!known) return joining(Code::Kind::selection, {joining(Code::Kind::other, {read(node[0])}), read(node[1])});
    const std::vector<Node>& all = node[1].parts;
    auto taken = std::ranges::find_if(all, [&](const Node& each) { return has_label(each, known); });
    if (taken == all.end())
      taken = std::ranges::find_if(all, [](const Node& each) { return has_label(each, std::nullopt); });
    return joining(Code::Kind::selection, {read_block({taken, all.end()}, false)});
  }

  Code read_choice(Code::Kind kind, const Node& node, const Alignment* alignment) {
    const std::optional<double> known = known_value(node[0]);
    if (!known) return with_parts(kind, node.parts, alignment);
    const size_t taken = *known != 0 ? 1 : 2;
    return with_parts(kind == Code::Kind::branch ? Code::Kind::block : Code::Kind::other,
                      std::span(node.parts).subspan(taken, taken < node.parts.size() ? 1 : 0), alignment);
  }

  /// As in for (int i = 0; i < 0; ...), which a define may make of a loop.
  static bool never_turns(const Code& start, const Code& condition) {
    if (start.kind != Code::Kind::block || start.parts.size() != 1 || start.parts[0].parts.empty()) return false;
    const Code& first = start.parts[0].parts[0];
    return condition.name == "<" && condition.parts[0].parts.empty() && first.kind == Code::Kind::constant &&
           condition.parts[1].kind == Code::Kind::constant && first.value >= condition.parts[1].value;
  }

  Code read_loop(const Node& loop) {
    if (!loop.repeats()) return joining(Code::Kind::selection, {read(loop[0])});
    std::vector<Code> parts(4);
    parts[1] = read(loop[loop.kind == Kind::while_loop ? 0 : 1]);
    if (loop.kind == Kind::for_loop) std::tie(parts[0], parts[2]) = std::pair(read(loop[0]), read(loop[2]));
    if (never_turns(parts[0], parts[1])) return {};
    parts[3] = read(loop.kind == Kind::do_loop ? loop[0] : loop.parts.back());
    return joining(Code::Kind::loop, std::move(parts));
  }

  Code read_variable(const Node& variable) {
    if (variable.parts.empty()) return {};
    if (variable.type->space != tree::Space::own) {
      if (variable.type->is_array() && tables_.insert(&variable).second) code.tables.push_back(read(variable[0]));
      return {};
    }
    Code declaration = with_parts(Code::Kind::other, variable.parts);
    if (declaration.reads_data) data_.emplace(unit_, variable.declaration);
    return declaration;
  }

  Code read_call(const Node& call, const Alignment* alignment) {
    Code result = with_parts(Code::Kind::call, call.parts, alignment);
    const std::string& name = call.name;
    const std::optional<bool> waits = call.is_built_in_call() ? std::nullopt : add_function(name, call.declaration);
    const bool is_collective = starts_with_any(
        name, {"barrier", "work_group_", "sub_group_", "intel_sub_group_", "async_work_group_", "wait_group_events"});
    result.waits |= waits.value_or(is_collective);
    result.reads_data |= starts_with_any(name, {"vload", "read_image", "atom"});
    const auto may_be_written = [](const Code& argument) { return !argument.taken_as.is_number(); };
    result.has_effect |= result.waits || (std::ranges::any_of(result.parts, may_be_written) &&
                                          !starts_with_any(name, {"vload", "read_image"}));
    if (!waits) result.name = name;
    return result;
  }

  Code read_operation(Code::Kind kind, const Node& node, const Alignment* alignment) {
    Code result = with_parts(node.name == "," ? Code::Kind::list : kind, node.parts, alignment);
    const auto is_here = [&](const Node& part) { return alignment != nullptr && alignment->stretch_of(part); };
    if (is_here(node) && std::ranges::all_of(node.parts, is_here)) result.name = node.name;
    result.has_effect |= node.changes();
    result.reads_data |= node.is(Kind::prefix, "*");
    return result;
  }

  Code read_inside(const Node& node, const Alignment* alignment) {
    switch (node.kind) {
      case Kind::call: return read_call(node, alignment);
      case Kind::parentheses: return with_parts(Code::Kind::parentheses, node.parts, alignment);
      case Kind::subscript: return with_parts(Code::Kind::subscript, node.parts, alignment);
      case Kind::prefix: return read_operation(Code::Kind::prefix, node, alignment);
      case Kind::postfix: return read_operation(Code::Kind::postfix, node, alignment);
      case Kind::binary:
      case Kind::assignment: return read_operation(Code::Kind::binary, node, alignment);
      case Kind::choice: return read_choice(Code::Kind::choice, node, alignment);
      case Kind::reference:
        for (const Node& declared : unit_->program.tree.declarations) {
          if (declared.kind == Kind::variable && declared.declaration == node.declaration) read_variable(declared);
        }
        return {};
      default: return with_parts(Code::Kind::other, node.parts, alignment);
    }
  }

  /// As it is written where `alignment` is for.
  Code read_written(const Node& node, const Alignment* alignment) {
    Code result = read_inside(node, alignment);
    if (node.has_value) std::tie(result.kind, result.value) = std::pair(Code::Kind::constant, node.value);
    if (alignment != nullptr) result.stretch = alignment->stretch_of(node);
    result.type = result.taken_as = value_kind_of(*node.type);
    result.reads_data |= node.kind == Kind::subscript || data_.contains({unit_, node.declaration}) ||
                         result.type.sort == ValueKind::real;
    return result;
  }

  Code read_expression(const Node& converted, const Alignment* outer) {
    const Node* node = &converted;
    while (node->kind == Kind::conversion) node = node->parts.data();
    Stretch written = outer != nullptr ? outer->stretch_of(*node) : Stretch();
    const bool is_plain = written && !outer->stand_ins.contains({node->from, node->to});
    if (!written) written = unit_->spellings.macro_that_gives(*node);
    const std::optional<Alignment> own = is_plain ? std::nullopt : unit_->spellings.own_alignment(*node);
    Code result = read_written(*node, is_plain ? outer : own ? &*own : nullptr);
    if (!is_plain && written && (node->parts.empty() || result.name.ends_with("barrier"))) {
      result.stretch = written;
    } else if (!is_plain && written) {
      const ValueKind type = result.type;
      result = joining(Code::Kind::stand_in, {std::move(result)});
      std::tie(result.stretch, result.type) = std::tie(written, type);
    }
    result.taken_as = value_kind_of(*converted.type);
    return result;
  }

  std::list<Unit> units_;
  const Unit* unit_;
  std::map<const Node*, bool> waits_;  ///< For each function that has been read.
  std::set<const Node*> tables_;
  std::set<std::pair<const Unit*, size_t>> data_;  ///< The variables that start from data.
};

}  // namespace

ReachableCode reachable_code(const std::list<ReadProgram>& units, const Strings& kernels) {
  CodeReader reader(units);
  for (const std::string& kernel : kernels) reader.add_function(kernel);
  return std::move(reader.code);
}

}  // namespace clrun
