#pragma once

#include <deque>

#include "source/checked/checked_copy.hpp"
#include "source/checked/group_flow.hpp"
#include "source/checked/idioms.hpp"
#include "source/checked/shadows.hpp"
#include "source/tree/rewriter.hpp"

namespace clrun::checked {

/// An lvalue.
struct Place {
  /// An index that is checked by itself, since the bounds of the object would not show all that is wrong with it.
  struct Index {
    std::string variable;
    uint64_t length;
    uint64_t stride;
  };

  std::string text;                  ///< In memory, it is without `lanes`, and may be evaluated only once.
  const tree::Type* type = nullptr;  ///< Of `text`.
  std::vector<size_t> lanes;         ///< Empty for the whole.
  size_t variable = 0;               ///< For one that is not in memory, its declaration.
  bool is_in_memory = false;
  // The rest is for one that is.
  std::string preparation;  ///< An expression and a comma, or nothing.
  std::string origin;
  tree::Space space = tree::Space::own;
  uint64_t alignment = 1;
  std::vector<Index> indices;
  bool is_direct = false;  ///< It is part of a variable, and `indices` are all that can be wrong with it.
};

/// Writes the checked copy. In its text `clrun` is the item's state, and every other name of ours starts with that.
/// An expression stays an expression, with statements in ({ }) where it needs them, so control flow is as it was.
class Checker : public Rewriter {
 public:
  Checker(const ReadProgram& program, const std::string& kernel, const CopyOptions& options);

  Copy copy();

 protected:
  using Kind = Node::Kind;
  using Type = tree::Type;

  /// What goes before the program's own text.
  [[nodiscard]] virtual std::string hooks() const { return std::string(hooks_text()); }
  /// The statements that a function starts with.
  virtual std::string entry(const Node& function);
  std::string statement(const Node& node) override;
  virtual Value value(const Node& node);

  size_t site(const Node& node);
  [[nodiscard]] bool lies_in_memory(const Node& variable) const;
  std::string shadow_of(size_t declaration, const Type& type);

  const Node& kernel_;
  std::map<size_t, const Node*> variables_;  ///< By declaration.

 private:
  /// A call's arguments, in variables.
  struct Arguments {
    std::string declarations;
    std::vector<Value> values;

    [[nodiscard]] std::string list() const;
  };

  // checker.cpp
  void survey(const Node& function);
  /// Declares a variable at the start of the function, for a shadow.
  std::string temporary(std::string_view type, std::string_view extent = "");
  std::string shadow_for(const Type& type);
  std::string function(const Node& node, size_t start) override;
  [[nodiscard]] std::string heading(const Node& function, size_t start) const;

  // variables.cpp
  size_t object_for(const Node& variable);
  std::string origin_of(const Node& variable);
  std::string placing(const Node& variable);
  /// Statements that give a variable which is not in memory a new shadow.
  std::string shade(size_t declaration, const Type& type, const std::string& shadow);
  /// Declares the shadow of a variable. Returns the name of its bytes, if it lies in memory and has any.
  std::string declare(const Node& variable);
  /// Statements to go before some declarations, and those.
  std::pair<std::string, std::string> declarations(const Node& node);
  std::string initialiser(const Node& node, const Type& type, const std::string& bytes, uint64_t offset);

  // statements.cpp
  std::string statement_itself(const Node& node);
  std::string block_with_barrier(const Node& block);
  std::string loop(const Node& node);
  std::string jump(const Node& node);
  std::string bare_jump(const Node& node);
  /// The condition of `whole`. With `towards_barrier`, the group votes on it if it needs to.
  std::string condition(const Node& node, const Node& whole, std::optional<bool> towards_barrier);
  std::string selector(const Node& selection);
  std::string leaving(const Node& scope);

  // expressions.cpp
  std::string expression(const Node& node) override;
  /// Its code, which reports a value that is unset.
  std::string used(const Node& node, std::string_view use);
  Value converted(const Node& node);
  std::string range_check(const Node& node, const Type& from, const Type& to, const std::string& shadow,
                          std::string_view rounding);
  Value unary(const Node& node);
  Value binary(const Node& node);
  Value masked(const Node& node, const Value& left, const Value& right);
  Value arithmetic(const Node& node, const Type& type, const std::string& sign, const Value& left, const Value& right);
  Value logical(const Node& node);
  Value choice(const Node& node);
  /// For a test by lanes, as select() makes it.
  std::string chosen_shadow(const Type& test_type, const Value& test, const Value& yes, const Value& no,
                            std::string& statements);
  Value part_of_value(const Node& node);
  Value list(const Node& node);
  Value statements(const Node& node);

  // accesses.cpp
  Place place(const Node& node);
  Place through(const Node& pointer);
  Place element(const Node& node);
  Value address(const Place& place);
  /// Declares clrun_at.
  std::string located(const Node& node, const Place& place, bool writes);
  // These are statements. They use clrun_at, and have the value in clrun_v.
  std::string loading(const Node& node, const Place& place, std::string& shadow);
  std::string storing(const Node& node, const Place& place, const std::string& shadow);
  Value load(const Node& node);
  Value assignment(const Node& node);
  Value update(const Node& node);

  // calls.cpp
  Arguments arguments(const Node& call);
  Value call(const Node& node);
  Value built_in(const Node& node);
  Value computed(const Node& node);
  Value synchronisation(const Node& node);
  Value atomic(const Node& node);
  Value vector_access(const Node& node);
  Value second_result(const Node& node);
  Value group_copy(const Node& node);
  Value image_access(const Node& node);

  CopyOptions options_;
  GroupFlow flow_;
  Idioms idioms_;
  Copy copy_;
  std::map<const Node*, size_t> sites_;
  // These are by declaration.
  std::set<size_t> addressed_;
  std::map<size_t, size_t> ids_;
  /// Numbers and results of functions that need a shadow. The copy is written again until there are no more.
  std::set<size_t> shaded_;
  size_t shared_objects_ = 0;
  uint64_t largest_access_ = 128;
  bool has_sub_groups_ = false;
  bool is_generic_ = false;

  // Of the function that is being written.
  const Node* function_ = nullptr;
  std::string top_;
  size_t temporaries_ = 0;
  size_t block_ = 0;                            ///< Where the innermost one with a barrier starts.
  std::map<const Node*, std::string> detours_;  ///< What stands for a jump that awaits a vote.
  const Node* discarded_ = nullptr;             ///< The latest expression whose value is not used.
};

}  // namespace clrun::checked
