#include <algorithm>

#include "core/base/error.hpp"
#include "source/checked/checker.hpp"
#include "source/checked/state.hpp"

namespace clrun::checked {
namespace {

bool has_effects(const tree::Node& node) {
  return tree::any_node(node, [](const tree::Node& part) {
    return part.changes() || is_atomic(part) ||
           (part.kind == tree::Node::Kind::call && part.type->kind == tree::Type::Kind::nothing);
  });
}

/// `(w & ~mask) | bits` and `w << 8 | byte` put a word together, so that in the end none of the old one is left.
bool makes_room(const tree::Node& operand) {
  const tree::Node& node = operand.bare();
  return node.kind == tree::Node::Kind::binary && contains({"&", "<<", ">>"}, node.name);
}

}  // namespace

std::string Checker::expression(const Node& node) {
  discarded_ = &(node.kind == Kind::cast ? node[0] : node).bare();
  return value(node).code;
}

Value Checker::value(const Node& node) {
  if (node.has_value) return {program_.text_of(node)};
  if (tree::is_lvalue(node)) return load(node);
  if (node.changes()) return node.name == "=" ? assignment(node) : update(node);
  switch (node.kind) {
    case Kind::constant: return {program_.text_of(node)};
    case Kind::parentheses: {
      const Value inner = value(node[0]);
      return {"(" + inner.code + ")", inner.shadow};
    }
    case Kind::conversion:
    case Kind::cast:
    case Kind::reinterpretation: return converted(node);
    case Kind::prefix: return unary(node);
    case Kind::binary: return node.name == "&&" || node.name == "||" ? logical(node) : binary(node);
    case Kind::choice: return choice(node);
    case Kind::subscript:
    case Kind::member:
    case Kind::lanes: return part_of_value(node);
    case Kind::call: return node.is_built_in_call() ? built_in(node) : call(node);
    case Kind::list:
    case Kind::literal: return list(node);
    case Kind::statements: return statements(node);
    default: refuse("it has a construct that clrun cannot copy: {:.40}", program_.text_of(node));
  }
}

std::string Checker::used(const Node& node, std::string_view use) {
  const Value given = value(node);
  if (given.shadow.empty() || !node.type->is_number()) return given.code;
  return followed_by(*node.type, given.code,
                     fmt::format("clrun_use(clrun, {}, {}, clrun_in_{});", site(node), given.shadow, use));
}

/// Statements about clrun_v.
std::string Checker::range_check(const Node& node, const Type& from, const Type& to, const std::string& shadow,
                                 std::string_view rounding) {
  if (from.scalar().kind != Type::Kind::real || to.scalar().kind != Type::Kind::integer || to.name == "bool" ||
      to.name == "_Bool")
    return "";
  const Type& integer = to.scalar();
  const auto bits = 8 * integer.size - (integer.is_signed ? 1 : 0);
  return fmt::format(
      "CLRUN_EACH_LANE({}) {{ const {} clrun_x = {}(CLRUN_LANE({}, clrun_v)); clrun_check_range(clrun, {}, {} >> "
      "clrun_i & 1, clrun_x, {}, 0x1p{}f); }}",
      from.lanes(), from.scalar().size == 8 ? "double" : "float", rounding, from.scalar().name, site(node),
      or_zero(shadow), integer.is_signed ? fmt::format("-0x1p{}f", bits) : "0.0f", bits);
}

Value Checker::converted(const Node& node) {
  const Type& from = *node[0].type;
  const Type& to = *node.type;
  if (to.kind == Type::Kind::sampler && node[0].has_value)
    return {program_.text_of(node), std::to_string(static_cast<unsigned>(node[0].value) | clrun_known)};
  Value given = value(node[0]);
  if (from.is_number() && to.scalar().size < from.scalar().size) given.shadow = if_whole(given.shadow);
  if (node.kind == Kind::reinterpretation) {
    // Three lanes are the first of four.
    const bool is_same_shape = from.scalar().size == to.scalar().size;
    return {fmt::format("as_{}({})", to.name, given.code),
            !from.is_number()      ? ""
            : is_same_shape        ? only(given.shadow, std::to_string(all_lanes(to.lanes())))
            : given.shadow.empty() ? ""
                                   : fmt::format("clrun_if_all({}, {}, {})", given.shadow, all_lanes(from.lanes()),
                                                 all_lanes(to.lanes()))};
  }
  given.code = followed_by(from, given.code, range_check(node, from, to, given.shadow, ""));
  if (from.is_pointer() && to.kind == Type::Kind::integer && to.size > 1 && !given.shadow.empty())
    given.code = followed_by(from, given.code, fmt::format("clrun_lose({});", given.shadow));
  if (node.kind == Kind::cast)
    given.code = with_parts(node, [&](const Node& /*part*/) { return "(" + given.code + ")"; });
  if (to.is_number()) return {given.code, from.is_number() ? fitted(given.shadow, from.lanes(), to.lanes()) : ""};
  return {given.code, has_shadow(to) && !from.is_number() ? given.shadow : ""};
}

Value Checker::unary(const Node& node) {
  if (node.name == "&" && tree::is_lvalue(node[0])) return address(place(node[0]));
  // Of a compound literal.
  if (node.name == "&")
    return {"&" +
            with_parts(node[0].bare(), [&](const Node& items) { return initialiser(items, *items.type, "", 0); })};
  const Value given = value(node[0]);
  const Type& lane = node.type->scalar();
  if (node.name == "-" && lane.is_signed && lane.size >= 4) return arithmetic(node, *node.type, "-", {"0"}, given);
  return {fmt::format("{} {}", node.name, given.code), node[0].type->is_number() ? given.shadow : ""};
}

Value Checker::binary(const Node& node) {
  const Type& type = *node.type;
  if (node.name == ",") {
    const std::string first = expression(node[0]);
    const Value second = value(node[1]);
    return {fmt::format("({}, {})", first, second.code), second.shadow};
  }
  const auto operand = [&](const Node& part) {
    if (type.is_pointer() && !part.type->is_pointer()) return Value{used(part, "address")};
    Value given = value(part);
    if (!type.is_pointer())
      given.shadow = !part.type->is_number() || (node.name == "|" && makes_room(part))
                         ? ""
                         : fitted(given.shadow, part.type->lanes(), type.lanes());
    if (contains({"&", "<<", ">>", "%", "/"}, node.name)) given.shadow = if_whole(given.shadow);
    return given;
  };
  const Value left = operand(node[0]);
  const Value right = operand(node[1]);
  if (type.is_pointer() || node[0].type->is_pointer())
    return {fmt::format("{} {} {}", left.code, node.name, right.code), left.shadow + right.shadow};
  return node.name == "&" ? masked(node, left, right) : arithmetic(node, type, node.name, left, right);
}

Value Checker::masked(const Node& node, const Value& left, const Value& right) {
  const Type& type = *node.type;
  const std::string code = left.code + " & " + right.code;
  const bool has_known_mask =
      std::ranges::any_of(node.parts, [](const Node& part) { return part.has_value && part.value != 0; });
  if (has_known_mask || (left.shadow.empty() && right.shadow.empty())) return {code, either(left.shadow, right.shadow)};
  // A mask of zeros drops what is unset. In a vector, some lanes mostly have one.
  if (type.lanes() > 1) return {code, right.shadow.empty() ? "" : only(left.shadow, right.shadow)};
  // So does one that clears the place of a byte, while a word is put together.
  if (node[0].bare().is(Kind::prefix, "~") || node[1].bare().is(Kind::prefix, "~")) return {code};
  const std::string kept = temporary("uint");
  return {fmt::format("({{ {0} clrun_x = {1}; {0} clrun_y = {2}; {3} = (clrun_x || {4}) && (clrun_y || {5}) ? {6} : 0; "
                      "clrun_x & clrun_y; }})",
                      type.name, left.code, right.code, kept, or_zero(left.shadow), or_zero(right.shadow),
                      either(left.shadow, right.shadow)),
          kept};
}

/// Other sums and products stay in one expression, where a compiler may fuse them as it does in the plain kernel.
Value Checker::arithmetic(const Node& node, const Type& type, const std::string& sign, const Value& left,
                          const Value& right) {
  static const std::map<std::string, std::string_view> hooks{
      {"+", "add"}, {"-", "subtract"}, {"*", "multiply"}, {"/", "divide"}};
  const Type& lane = type.scalar();
  std::string shadow = either(left.shadow, right.shadow);
  if (!lane.is_signed || lane.size < 4 || !hooks.contains(sign))
    return {fmt::format("{} {} {}", left.code, sign, right.code), shadow};
  const std::string hook =
      fmt::format("clrun_{}_{}(clrun, {}", hooks.at(sign), lane.size == 4 ? "int" : "long", site(node));
  if (shadow.empty() && type.lanes() == 1) return {fmt::format("{}, 0, {}, {})", hook, left.code, right.code)};
  std::string text = fmt::format("({{ {0} clrun_x = {1}; {0} clrun_y = {2};", type.name, left.code, right.code);
  if (!shadow.empty()) {
    const std::string kept = temporary("uint");
    text += fmt::format("{} = {};", kept, std::exchange(shadow, kept));
  }
  if (type.lanes() == 1) return {fmt::format("{} {}, {}, clrun_x, clrun_y); }})", text, hook, shadow), shadow};
  return {fmt::format("{0} CLRUN_EACH_LANE({1}) CLRUN_LANE({2}, clrun_x) = {3}, {4} >> clrun_i & 1, CLRUN_LANE({2}, "
                      "clrun_x), CLRUN_LANE({2}, clrun_y)); clrun_x; }})",
                      text, type.lanes(), lane.name, hook, or_zero(shadow)),
          shadow};
}

Value Checker::logical(const Node& node) {
  if (node.type->lanes() > 1) return binary(node);
  const auto operand = [&](const Node& part) {
    Value given = value(part);
    return part.type->is_number() ? given : Value{given.code};
  };
  const bool is_branch = has_effects(node[1]) || flow_.has_barrier(node[1]);
  const Value left = is_branch ? Value{condition(node[0], node, node.name == "&&")} : operand(node[0]);
  const Value right = operand(node[1]);
  if (right.shadow.empty()) return {fmt::format("{} {} {}", left.code, node.name, right.code), left.shadow};
  const std::string kept = temporary("uint");
  return {fmt::format("({} = 0, ({}) {} {})", kept, left.code, node.name,
                      followed_by(*node[1].type, right.code, fmt::format("{} = {};", kept, right.shadow))),
          either(left.shadow, kept)};
}

std::string Checker::chosen_shadow(const Type& test_type, const Value& test, const Value& yes, const Value& no,
                                   std::string& statements) {
  if (yes.shadow.empty() && no.shadow.empty()) return test.shadow;
  const std::string lanes = temporary("uint");
  const Type& lane = test_type.scalar();
  statements += test_type.lanes() == 1
                    ? fmt::format("{} = {} != 0;", lanes, test.code)
                    : fmt::format(
                          "{0} = 0; {1} clrun_x = {2}; CLRUN_EACH_LANE({3}) {0} |= (CLRUN_LANE({4}, clrun_x) >> {5} & "
                          "1) << clrun_i;",
                          lanes, test_type.name, test.code, test_type.lanes(), lane.name, 8 * lane.size - 1);
  return either(test.shadow, either(only(yes.shadow, lanes), only(no.shadow, "~" + lanes)));
}

Value Checker::choice(const Node& node) {
  const Type& type = *node.type;
  if (node[0].type->lanes() > 1) {
    Arguments given = arguments(node);
    for (size_t i = 1; i < 3; ++i)
      given.values[i].shadow = fitted(given.values[i].shadow, node[i].type->lanes(), type.lanes());
    const std::string shadow =
        chosen_shadow(*node[0].type, given.values[0], given.values[1], given.values[2], given.declarations);
    return {fmt::format("({{ {} {} ? {} : {}; }})", given.declarations, given.values[0].code, given.values[1].code,
                        given.values[2].code),
            shadow};
  }
  // A choice between values passes on what is unset, as select() does.
  const bool is_branch = !type.is_number() || !node[0].type->is_number() || has_effects(node[1]) ||
                         has_effects(node[2]) || flow_.has_barrier(node);
  const Value test = is_branch ? Value{condition(node[0], node, flow_.has_barrier(node[1]))} : value(node[0]);
  Value yes = value(node[1]);
  Value no = value(node[2]);
  std::string shadow;
  if (type.kind != Type::Kind::sampler && (!yes.shadow.empty() || !no.shadow.empty())) {
    shadow = temporary(shadow_type_for(type));
    for (Value* arm : {&yes, &no})
      arm->code = followed_by(type, arm->code, fmt::format("{} = {};", shadow, or_zero(arm->shadow)));
  }
  return {fmt::format("{} ? {} : {}", test.code, yes.code, no.code),
          either(fitted(test.shadow, 1, type.lanes()), shadow)};
}

/// Of a vector or a struct that is no lvalue.
Value Checker::part_of_value(const Node& node) {
  const Type& type = *node.type;
  Value whole = value(node[0]);
  // The struct must outlive the statement that takes the address of an element.
  if (type.is_array())
    whole.code = fmt::format("(*({0} = {1}, &{0}))", temporary(tree::declaration_of(*node[0].type)), whole.code);
  const std::string code = with_parts(
      node, [&](const Node& part) { return &part == node.parts.data() ? whole.code : used(part, "address"); });
  if (node.kind == Kind::lanes) return {code, picked(whole.shadow, lanes_named(node.name, node[0].type->lanes()))};
  if (node.kind == Kind::subscript || whole.shadow.empty() || type.is_array() || !has_shadow(type)) return {code};
  const std::string bytes = fmt::format("({0} ? {0} + {1} : 0)", whole.shadow, static_cast<uint64_t>(node.value));
  if (type.is_pointer()) return {code, fmt::format("clrun_origin_in(clrun, {})", bytes)};
  return {code, type.is_number()
                    ? fmt::format("clrun_lanes_in({}, {}, {}, {})", bytes, type.scalar().size, type.lanes(), site(node))
                    : bytes};
}

Value Checker::list(const Node& node) {
  const Type& type = *node.type;
  if (type.is_aggregate()) {
    if (node.kind == Kind::list) return {initialiser(node, type, "", 0)};
    const std::string bytes = type.is_array() ? "" : shadow_for(type);
    const std::string code = with_parts(node, [&](const Node& items) { return initialiser(items, type, bytes, 0); });
    return {bytes.empty() ? code : fmt::format("({{ {} {}; }})", noting(bytes, type, ""), code), bytes};
  }
  Value result;
  size_t lane = 0;
  result.code = with_parts(node, [&](const Node& item) {
    const Value given = value(item);
    if (!given.shadow.empty())
      result.shadow =
          either(result.shadow, lane == 0 ? given.shadow : fmt::format("clrun_shifted({}, {})", given.shadow, lane));
    lane += item.type->lanes();
    return given.code;
  });
  return result;
}

Value Checker::statements(const Node& node) {
  Value result{"({"};
  for (const Node& part : node[0].parts) {
    if (&part != &node[0].parts.back() || !part.is_expression()) {
      result.code += statement(part);
      continue;
    }
    const Value last = value(part);
    result = {result.code + last.code + ";", last.shadow};
  }
  return {result.code + "})", result.shadow};
}

}  // namespace clrun::checked
