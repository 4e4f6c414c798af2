#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "core/base/text.hpp"

// OpenCL C as Clang has read it, after preprocessing. It is plain data, since Clang runs in a process of its own.
namespace clrun::tree {

/// An address space. `own` is __private.
enum class Space : uint8_t { own, global, local, constant, generic };

struct Type;

struct Field {
  std::string name;  ///< Empty for an anonymous struct or union.
  uint64_t offset = 0;
  size_t type_index = 0;

  const Type* type = nullptr;
};

/// With its typedefs resolved. An enumeration is an integer, and an atomic type the number that it holds.
struct Type {
  enum class Kind : uint8_t { other, nothing, integer, real, vector, pointer, array, record, sampler };

  Kind kind = Kind::other;
  std::string name;  ///< Without qualifiers. Empty for a pointer, an array and a struct that has none.
  uint64_t size = 0;
  uint64_t alignment = 1;
  Space space = Space::own;
  bool is_signed = false;
  bool is_const = false;
  bool is_volatile = false;
  bool is_union = false;
  uint64_t length = 1;  ///< Of a vector or an array.
  size_t element_index = 0;
  std::vector<Field> fields;

  const Type* element = nullptr;  ///< Of a vector or an array, or what a pointer points to.

  [[nodiscard]] bool is_number() const { return kind == Kind::integer || kind == Kind::real || kind == Kind::vector; }
  [[nodiscard]] bool is_pointer() const { return kind == Kind::pointer; }
  [[nodiscard]] bool is_array() const { return kind == Kind::array; }
  [[nodiscard]] bool is_aggregate() const { return kind == Kind::array || kind == Kind::record; }
  [[nodiscard]] size_t lanes() const { return kind == Kind::vector ? length : 1; }
  /// The type of one lane.
  [[nodiscard]] const Type& scalar() const { return kind == Kind::vector ? *element : *this; }
};

/// A declaration, a statement or an expression. Its parts stand in the order of the text.
struct Node {
  /// Ranges of these are compared, so their order matters.
  enum class Kind : uint8_t {
    other,
    empty,     ///< A part of a `for` that is left out.
    function,  ///< Its parameters, and its body if it has one. Its type is that of its result.
    variable,  ///< Its initialiser, if it has one.
    // Statements.
    declarations,
    block,
    branch,    ///< A condition, and one or two statements.
    for_loop,  ///< A start, a condition, a step and a body.
    while_loop,
    do_loop,
    selection,  ///< A switch.
    label,      ///< Or a "case" with its value, or a "default". Its only part is the statement.
    jump,       ///< Its name is "return", "break", "continue" or "goto".
    attributed,
    assembly,
    nothing,  ///< A semicolon.
    // Expressions.
    constant,  ///< It has no parts.
    reference,
    parentheses,
    conversion,  ///< One that is not written.
    cast,
    reinterpretation,  ///< as_float() and its kin.
    prefix,
    postfix,
    binary,
    assignment,  ///< Also += and its kin.
    choice,
    subscript,
    member,      ///< Its value is the field's offset.
    lanes,       ///< Its name is such as "xy" or "hi".
    call,        ///< Its parts are the arguments.
    list,        ///< In braces, or the parts of a vector.
    designated,  ///< An item of a list. If it is for a field, its name is that.
    literal,     ///< A type and a list.
    statements,  ///< A block in parentheses.
  };

  Kind kind = Kind::other;
  // Offsets into the text.
  size_t from = 0;
  size_t to = 0;
  /// Of the name in a declaration, or in the one that this refers to. 0 for what is built in.
  size_t declaration = 0;
  std::string name;        ///< Or the operator.
  bool has_value = false;  ///< It is a number that the compiler knows.
  double value = 0;
  size_t type_index = 0;
  std::vector<Node> parts;

  const Type* type = nullptr;

  const Node& operator[](size_t index) const { return parts.at(index); }
  [[nodiscard]] bool is(Kind wanted, std::string_view called) const { return kind == wanted && name == called; }
  [[nodiscard]] bool is_expression() const { return kind >= Kind::constant; }
  [[nodiscard]] bool is_loop() const { return kind >= Kind::for_loop && kind <= Kind::do_loop; }
  /// A loop, but for `do ... while (0)`.
  [[nodiscard]] bool repeats() const {
    return is_loop() && !(kind == Kind::do_loop && parts[1].has_value && parts[1].value == 0);
  }
  /// It stores to its first part.
  [[nodiscard]] bool changes() const {
    return kind == Kind::assignment || kind == Kind::postfix || is(Kind::prefix, "++") || is(Kind::prefix, "--");
  }
  [[nodiscard]] bool is_built_in_call() const { return kind == Kind::call && declaration == 0; }
  /// Without parentheses and unwritten conversions.
  [[nodiscard]] const Node& bare() const {
    return kind == Kind::parentheses || kind == Kind::conversion ? parts[0].bare() : *this;
  }
  /// Of a function; null if it is only declared, or no kernel that was asked for reaches it.
  [[nodiscard]] const Node* body() const {
    return !parts.empty() && parts.back().kind == Kind::block ? &parts.back() : nullptr;
  }
};

/// Visits a node and all below it, each before its parts.
void for_each_node(const Node& node, const std::function<void(const Node&)>& visit);
bool any_node(const Node& node, const std::function<bool(const Node&)>& test);

/// A compound literal does not count as one.
bool is_lvalue(const Node& node);
/// The variable that an lvalue is part of, if no pointer leads to it.
const Node* variable_under(const Node& lvalue);

/// Of a branch, a loop or a switch. Null for any other node, and for a loop that has none.
const Node* condition_of(const Node& statement);
inline const Node& body_of(const Node& loop) { return loop.kind == Node::Kind::do_loop ? loop[0] : loop.parts.back(); }

struct Tree {
  std::deque<Type> types;
  std::vector<Node> declarations;  ///< Functions, variables, and types as Kind::other.
  std::string error;               ///< The first that matters; empty if there is none.
  size_t error_offset = 0;
  int version = 0;  ///< Of OpenCL C, as 120, that it was read as.
};

/// What the program clrun-clang is asked. It answers with a Tree.
struct Query {
  std::string text;
  Strings options;
  std::vector<int> versions;  ///< To try, in turn.
  Strings kernels;            ///< Only the functions that they reach get a body. With none, all do.
};

/// Sets the pointers of a Tree that has been unpacked. It can then be moved, but not copied.
void link(Tree& tree);

/// "global const float* name"
std::string declaration_of(const Type& type, const std::string& name = "");
/// A pointer to a type that lies in `space`.
std::string pointer_to(const Type& type, Space space, const std::string& name = "");

}  // namespace clrun::tree
