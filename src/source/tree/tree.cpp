#include "source/tree/tree.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/protocol/wire_format.hpp"

namespace clrun::tree {
namespace {

void link(Node& node, const Tree& tree) {
  node.type = &tree.types.at(node.type_index);
  for (Node& part : node.parts) link(part, tree);
}

std::string qualified(const Type& type, Space space, const std::string& name) {
  static constexpr std::array spaces{"__private ", "__global ", "__local ", "__constant ", ""};
  if (type.is_array()) return qualified(*type.element, space, fmt::format("({})[{}]", name, type.length));
  const std::string words = fmt::format("{}{}{}", spaces.at(static_cast<size_t>(space)), type.is_const ? "const " : "",
                                        type.is_volatile ? "volatile " : "");
  return type.is_pointer() ? declaration_of(type, " " + words + name) : words + declaration_of(type, name);
}

}  // namespace

void for_each_node(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  for (const Node& part : node.parts) for_each_node(part, visit);
}

bool any_node(const Node& node, const std::function<bool(const Node&)>& test) {
  return test(node) || std::ranges::any_of(node.parts, [&](const Node& part) { return any_node(part, test); });
}

bool is_lvalue(const Node& node) {
  switch (node.kind) {
    case Node::Kind::reference: return true;
    case Node::Kind::prefix: return node.name == "*";
    case Node::Kind::subscript: return node[0].type->kind != Type::Kind::vector || is_lvalue(node[0]);
    case Node::Kind::member:
    case Node::Kind::lanes: return node[0].type->is_pointer() || is_lvalue(node[0]);
    case Node::Kind::parentheses: return is_lvalue(node[0]);
    default: return false;
  }
}

const Node* variable_under(const Node& lvalue) {
  const Node& node = lvalue.bare();
  if (node.kind == Node::Kind::reference) return &node;
  const bool selects =
      node.kind == Node::Kind::member || node.kind == Node::Kind::lanes || node.kind == Node::Kind::subscript;
  return selects && !node[0].bare().type->is_pointer() ? variable_under(node[0]) : nullptr;
}

const Node* condition_of(const Node& statement) {
  using Kind = Node::Kind;
  if (statement.kind < Kind::branch || statement.kind > Kind::selection) return nullptr;
  const Node& test = statement[statement.kind == Kind::for_loop || statement.kind == Kind::do_loop ? 1 : 0];
  return test.kind == Kind::empty ? nullptr : &test;
}

void link(Tree& tree) {
  for (Type& type : tree.types) {
    type.element = &tree.types.at(type.element_index);
    for (Field& field : type.fields) field.type = &tree.types.at(field.type_index);
  }
  for (Node& node : tree.declarations) link(node, tree);
}

std::string pointer_to(const Type& type, Space space, const std::string& name) {
  return qualified(type, space, "*" + name);
}

std::string declaration_of(const Type& type, const std::string& name) {
  if (type.is_pointer()) return pointer_to(*type.element, type.element->space, name);
  if (type.is_array()) return declaration_of(*type.element, fmt::format("({})[{}]", name, type.length));
  if (type.name.empty()) refuse("it copies or points to a type that has no name");
  return name.empty() ? type.name : type.name + " " + name;
}

CLRUN_MEMBERS(Tree, types, declarations, error, error_offset, version)
CLRUN_MEMBERS(Query, text, options, versions, kernels)

// The pointers stay behind.
inline auto members_of(Type& whole) {
  auto& [kind, name, size, alignment, space, is_signed, is_const, is_volatile, is_union, length, element_index, fields,
         element] = whole;
  return std::tie(kind, name, size, alignment, space, is_signed, is_const, is_volatile, is_union, length, element_index,
                  fields);
}

inline auto members_of(Field& whole) {
  auto& [name, offset, type_index, type] = whole;
  return std::tie(name, offset, type_index);
}

inline auto members_of(Node& whole) {
  auto& [kind, from, to, declaration, name, has_value, value, type_index, parts, type] = whole;
  return std::tie(kind, from, to, declaration, name, has_value, value, type_index, parts);
}

}  // namespace clrun::tree

namespace clrun {

CLRUN_PACKS(tree::Tree)
CLRUN_PACKS(tree::Query)

}  // namespace clrun
