#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "expr/ir/builtins.hpp"
#include "expr/ir/contents.hpp"
#include "expr/syntax/syntax.hpp"

namespace clrun {

struct Node;
using Ref = const Node*;
using Refs = std::vector<Ref>;

/// The integers from `low` to `high`, both included.
struct Interval {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  [[nodiscard]] bool within(int64_t least, int64_t most) const { return low >= least && high <= most; }
  [[nodiscard]] double size() const { return high < low ? 0 : static_cast<double>(Wide{high} - low + 1); }
};

/// What a node does. The comments name its operands. A guard says which lanes count: the others must not fault.
enum class Op : uint8_t {
  constant,
  variable,
  apply,          ///< operand; left, right; or condition, if_true, if_false
  load,           ///< index, leaf, and a guard if it watches what it reads
  check_index,    ///< index, extent, guard
  check_divisor,  ///< divisor, guard
  reduce,         ///< Those of a Reduction, whose terms the builtin combines.
  nth,            ///< Those of a Reduction, and rank.
  span,           ///< left, right: the ends of a reduction that the segment tree in `contents` answers.
  loop,           ///< Those of a Loop.
};

/// What a load does beyond reading.
enum LoadFlags : uint8_t {
  faults_on_poison = 1,
  records_coverage = 2,
  streamed = 4,  ///< Whoever runs the program keeps the elements in view.
};

/// One typed operation. Equal nodes of a graph are one object, so they compare by address.
struct Node {
  Op op = Op::constant;
  bool real = false;
  Refs args;                  ///< For passes that treat all operands alike. Others use the names below.
  Cell value = 0;             ///< A constant's value, a load's flags, or how deep a variable is bound.
  Scalar type = Scalar::i64;  ///< The type that is loaded, or that the builtin is given.
  const Builtin* builtin = nullptr;
  ContentsPtr contents;
  std::string label;  ///< A variable's name, or what is indexed.
  Site site;          ///< Where a fault is reported.

  // Derived by the graph.
  size_t id = 0;
  size_t depth = 0;
  Interval range;  ///< Of an integer, whatever the variables are.
  Refs free;       ///< The variables that it depends on, outermost first.
  bool may_fault = false;
  bool reads_result = false;  ///< Its value is made from something that a kernel wrote.
  /// Its last bits depend on how it is run: on the order of a sum, or on which copy of a math function is used.
  bool last_bits_vary = false;

  [[nodiscard]] bool is(Role role) const { return op == Op::apply && builtin->role == role; }
  [[nodiscard]] bool has(LoadFlags flag) const { return op == Op::load && (value & flag) != 0; }
  [[nodiscard]] bool is_constant() const { return op == Op::constant; }
  [[nodiscard]] bool is_integer(int64_t wanted) const { return is_constant() && !real && value == wanted; }
  [[nodiscard]] bool is_sum() const { return op == Op::reduce && builtin->role == Role::add; }
  [[nodiscard]] bool is_truth() const { return !real && range.within(0, 1); }
  [[nodiscard]] bool is_reduction() const { return op == Op::reduce || op == Op::nth; }
  [[nodiscard]] bool has_guard() const {
    return op == Op::check_index || op == Op::check_divisor || (op == Op::load && args.size() == 3);
  }
  [[nodiscard]] bool depends_on(Ref variable) const;
  /// Those of its builtin, if it applies one.
  [[nodiscard]] const Traits& traits() const;

  [[nodiscard]] Ref operand() const { return arg(0, op == Op::apply); }
  [[nodiscard]] Ref left() const { return arg(0, is_binary()); }
  [[nodiscard]] Ref right() const { return arg(1, is_binary()); }
  [[nodiscard]] Ref condition() const { return arg(0, is(Role::select)); }
  [[nodiscard]] Ref if_true() const { return arg(1, is(Role::select)); }
  [[nodiscard]] Ref if_false() const { return arg(2, is(Role::select)); }
  [[nodiscard]] Ref index() const { return arg(0, op == Op::load || op == Op::check_index); }
  [[nodiscard]] Ref leaf() const { return arg(1, op == Op::load); }
  [[nodiscard]] Ref extent() const { return arg(1, op == Op::check_index); }
  [[nodiscard]] Ref divisor() const { return arg(0, op == Op::check_divisor); }
  [[nodiscard]] Ref guard() const { return arg(args.size() - 1, has_guard()); }
  [[nodiscard]] Ref rank() const { return arg(args.size() - 1, op == Op::nth); }

 private:
  [[nodiscard]] bool is_binary() const { return (op == Op::apply || op == Op::span) && args.size() == 2; }
  [[nodiscard]] Ref arg(size_t number, bool exists) const {
    invariant(exists, "a node has the operand that it is asked for");
    return args[number];
  }
};

/// The operands of a reduce or nth node: `body` for each `variable` in first..end.
struct Reduction {
  Ref variable, first, end, body, guard;
  static Reduction of(Ref node);

  [[nodiscard]] bool has_constant_ends() const { return first->is_constant() && end->is_constant(); }
};

/// The operands of a loop node.
struct Loop {
  Ref condition = nullptr;
  Ref result = nullptr;
  Refs variables, starts, updates;
  static Loop of(Ref node);

  /// Whether its turns are counted by integers alone, so that neither data nor rounding can keep it going.
  [[nodiscard]] bool is_counted() const;
};

/// Makes and owns nodes. Integer constants are folded; real ones are not, because their rounding is yet to be allowed
/// for.
class Graph {
 public:
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  Ref constant(Cell value, bool real);
  Ref integer(int64_t value) { return constant(value, false); }
  Ref size(size_t value) { return integer(static_cast<int64_t>(value)); }
  Ref real(double value) { return constant(cell_of(value), true); }
  Ref variable(std::string name, Interval range = {}, bool real = false);
  /// A variable that takes the place of `other`, over another range.
  Ref variable_like(Ref other, Interval range);
  /// A variable that runs over 0..extent.
  Ref counter(std::string name, size_t extent) {
    return variable(std::move(name), {0, static_cast<int64_t>(extent) - 1});
  }

  /// The builtin of that name for the first argument's kind.
  Ref apply(std::string_view name, Refs args, Scalar type = Scalar::i64);
  Ref apply(const Builtin& builtin, Refs args, Scalar type = Scalar::i64);
  Ref add(Ref a, Ref b) { return apply("+", {a, b}); }
  Ref subtract(Ref a, Ref b) { return apply("-", {a, b}); }
  Ref multiply(Ref a, Ref b) { return apply("*", {a, b}); }
  Ref min(Ref a, Ref b) { return apply("min", {a, b}); }
  Ref max(Ref a, Ref b) { return apply("max", {a, b}); }
  Ref abs(Ref x) { return apply("abs", {x}); }
  Ref clamp(Ref x, Interval to) { return min(max(x, integer(to.low)), integer(to.high)); }
  Ref less(Ref a, Ref b) { return apply("<", {a, b}); }
  Ref at_most(Ref a, Ref b) { return apply("<=", {a, b}); }
  Ref equal(Ref a, Ref b) { return apply("==", {a, b}); }
  Ref both(Ref a, Ref b) { return apply("&", {a, b}); }
  Ref either(Ref a, Ref b) { return apply("|", {a, b}); }
  Ref is_not(Ref truth) { return equal(truth, integer(0)); }
  Ref truth(Ref x) { return x->is_truth() ? x : apply("!=", {x, constant(0, x->real)}); }
  Ref select(Ref condition, Ref a, Ref b) { return apply("$select", {condition, a, b}); }
  Ref to_real(Ref x, Scalar from = Scalar::i64);
  /// What a variable of type `to` holds once `x`, of the same kind, is stored in it.
  Ref stored(Ref x, Scalar to);
  /// A real without its fraction, as the widest integer on the way to `to`. An integer stays as it is.
  Ref truncated(Ref x, Scalar to);

  Ref load(const ContentsPtr& contents, Ref index, Ref leaf, uint8_t flags = 0, Ref guard = nullptr,
           const Site& site = {});
  Ref check_index(Ref index, Ref extent, Ref guard, std::string label, const Site& site);
  Ref check_divisor(Ref divisor, Ref guard, const Site& site);
  /// A variable for a reduction over first..end.
  Ref variable_over(std::string name, Ref first, Ref end);
  Ref reduce(std::string_view combiner, const Reduction& over);
  Ref nth(const Reduction& over, Ref rank);
  Ref span(const Builtin& combiner, const ContentsPtr& tree, Ref first, Ref end);
  Ref loop(const Loop& loop, const Site& site);

  /// A node like `node`, with other arguments.
  Ref rebuild(Ref node, Refs args);
  /// A reduction like `node`, over something else.
  Ref rebuild(Ref node, const Reduction& over);

  /// Frees, as it ends, the nodes that were made during its life, with the tables that they hold. Nothing that outlives
  /// it may keep one.
  class Scratch {
   public:
    explicit Scratch(Graph& graph);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

   private:
    Graph& graph_;
    size_t kept_;
  };

 private:
  Ref make(Node node);

  struct Store;
  std::unique_ptr<Store> store_;
};

using Replacements = std::unordered_map<Ref, Ref>;

/// `node` with the keys of `done` replaced by their values, at any depth. What is rebuilt is added to `done`.
Ref substitute(Graph& graph, Ref node, Replacements& done);

/// The variables that any of `nodes` depends on, outermost first.
Refs free_variables(const Refs& nodes);

/// Every node that `roots` are made of, each once and after its arguments.
Refs nodes_under(const Refs& roots);

/// Whether a node is made of constants and operations alone, so that its value can be had at once.
bool is_plain_arithmetic(Ref node);
/// The value of such a node.
Cell plain_value(Ref node);

/// The arguments that a node's value is made of, as opposed to those that choose or locate it.
Refs sources_of(Ref node);

/// The operands of a tree of one associative operator, such as the factors of a product.
Refs operands_of(Ref node, Role role);

}  // namespace clrun
