#pragma once

#include <optional>
#include <utility>
#include <variant>

#include "expr/lower/arithmetic.hpp"
#include "expr/lower/branches.hpp"
#include "expr/lower/differences.hpp"
#include "expr/lower/scope.hpp"

namespace clrun {

/// An element of a buffer, or a lane or field of one, that has not been read yet.
struct Place {
  ContentsPtr contents;
  Ref index;
  Ref leaf;  ///< The first of the element's values that `type` covers.
  Type type;
  bool checked;  ///< Whether reading it counts as checking it.
};

/// A buffer without a subscript.
struct WholeBuffer {
  ContentsPtr contents;
  bool checked;
};

using Value = std::variant<Lanes, Place, WholeBuffer>;

/// What a buffer's bare name means.
enum class Reading {
  before,
  before_unless_output,
  after,
  checked,  ///< The after contents, as what a check is about.
  shape,    ///< No contents, but only their shape.
};

/// The stream that rand() and randint() draw from.
struct RandomStream {
  uint64_t key;
  Ref counter;
  Scalar type;  ///< What the value is going to be stored as.
};

/// Turns syntax into typed nodes: resolves names, expands functions and adds the checks that can fault. It holds what
/// is in force at one point of an expression. Subscripts, calls, reductions and loops are lowered by functions that
/// take it.
class Lowering {
 public:
  class Nested;

  Lowering(Graph& nodes, const Scope& names) : graph(nodes), scope(names), guard_(nodes.integer(1)) {}

  Value value(const Syntax& syntax);
  Lanes lanes(const Syntax& syntax) { return read(value(syntax), syntax.site); }
  Lane scalar(const Syntax& syntax);
  Ref integer(const Syntax& syntax);
  Ref truth(const Syntax& syntax) { return graph.truth(scalar(syntax).node); }
  Lanes read(const Value& value, const Site& site);
  Lanes read(const Place& place, uint8_t flags, const Site& site);

  /// The buffer that `syntax` names, as x, before.x, after.x or reference.x; nothing if it is any other expression.
  std::optional<WholeBuffer> buffer(const Syntax& syntax);
  void bind(std::string name, Value value) { locals_.push_back({std::move(name), std::move(value)}); }
  [[nodiscard]] bool is_bound(std::string_view name) const { return local(name) != nullptr; }
  /// From here on, only the elements where `condition` holds can fault.
  void assume(Ref condition) { guard_ = graph.both(guard_, condition); }
  [[nodiscard]] Ref guard() const { return guard_; }
  /// Returns the guard, for a node that applies it itself to what follows.
  Ref take_guard() { return std::exchange(guard_, graph.integer(1)); }
  /// `syntax`, which can fault only where `condition` holds.
  Lanes guarded(const Syntax& syntax, Ref condition);

  [[nodiscard]] Arithmetic math(const Site& site) const { return {graph, guard_, site}; }
  /// Applies `operation` to the same lane of each operand. A scalar goes with every lane.
  Lanes each_lane(const std::vector<Lanes>& operands, const Site& site,
                  const std::function<Lane(Arithmetic&, const Lanes&)>& operation);

  void require_arguments(const Syntax& call, size_t least, size_t most) const;
  std::vector<Lanes> arguments(const Syntax& call, size_t least, size_t most);
  /// The body of a function, with its parameters bound to the arguments of `call`.
  Value expand(const Function& function, const Syntax& call, bool built_in);
  [[nodiscard]] bool is_in_prelude() const { return built_in_call_ != nullptr; }
  /// Where to report a problem: inside a function of the prelude, that is its call.
  [[nodiscard]] const Site& place_of(const Site& site) const { return is_in_prelude() ? *built_in_call_ : site; }

  Graph& graph;
  const Scope& scope;
  Reading reading = Reading::after;
  std::optional<RandomStream> random;
  uint64_t draws = 0;  ///< From that, so far.
  /// Whether sum(x) and its kin keep the lanes of a vector buffer apart.
  bool reduces_by_lane = false;
  /// Where what has been lowered may not mean what the same text means in a kernel.
  Strings differences;
  /// The buffers that have been read as what a check is about.
  Strings subjects;
  bool gathers_branches = false;
  std::vector<Branch> branches;

 private:
  struct Local {
    std::string name;
    Value value;
  };

  Value dispatch(const Syntax& syntax);
  [[nodiscard]] const Local* local(std::string_view name) const;
  Value name(const Syntax& syntax);
  Lanes unary(const Syntax& syntax);
  Lanes binary(const Syntax& syntax);
  Lanes logical(const Syntax& syntax);
  Lanes conditional(const Syntax& syntax);
  WholeBuffer open(const Syntax& name, Reading how);

  Ref guard_;
  std::vector<Local> locals_;
  size_t first_visible_ = 0;  ///< A function's body does not see its caller's locals.
  std::vector<const Function*> expanding_;
  const Site* built_in_call_ = nullptr;
  size_t depth_ = 0;
  size_t operations_ = 0;
};

/// Undoes the bindings and assumptions that are made during its life.
class Lowering::Nested {
 public:
  explicit Nested(Lowering& lowering)
      : lowering_(lowering),
        guard_(lowering.guard_),
        locals_(lowering.locals_.size()),
        first_visible_(lowering.first_visible_),
        expanding_(lowering.expanding_.size()),
        built_in_call_(lowering.built_in_call_),
        random_(lowering.random) {}
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() {
    lowering_.guard_ = guard_;
    lowering_.locals_.resize(locals_);
    lowering_.first_visible_ = first_visible_;
    lowering_.expanding_.resize(expanding_);
    lowering_.built_in_call_ = built_in_call_;
    lowering_.random = random_;
  }

 private:
  Lowering& lowering_;
  Ref guard_;
  size_t locals_;
  size_t first_visible_;
  size_t expanding_;
  const Site* built_in_call_;
  std::optional<RandomStream> random_;
};

}  // namespace clrun
