#pragma once

#include "expr/run/interpreter.hpp"
#include "expr/run/table_memo.hpp"

namespace clrun {

/// Finds the reductions that would be computed many times over, or that a better algorithm answers, computes them once
/// into tables, and leaves look-ups in their place. Programs of one planner share its tables, and a copy of it starts
/// with them.
class Planner {
 public:
  explicit Planner(Graph& nodes, TableMemo* memo = nullptr) : graph(nodes), memo_(memo) {}

  /// A copy for what will not come again in a later case.
  [[nodiscard]] Planner without_memo() const {
    Planner copy = *this;
    copy.memo_ = nullptr;
    return copy;
  }

  /// A program that is going to run at `times` positions; by default, at all.
  Interpreter compile(const Space& space, const Refs& outputs, Faults faults, std::optional<double> times = {});
  /// For expressions that are going to be compiled once for each value of `varying`: makes the tables that all of them
  /// share, and returns a rough count of the operations that are left for one position.
  double share_tables(const Refs& outputs, Ref varying, double times);
  /// Interpreter::values_at for a program that runs once, and ignores faults.
  std::vector<Cell> values_at(const Space& space, const Refs& outputs, std::span<const size_t> positions);
  /// A rough count of the operations that have gone into tables and values_at.
  [[nodiscard]] double work() const { return work_; }

  /// The value of a node without free variables.
  Cell evaluate(Ref node);
  /// Whether counts that are not negative add up over `space` to more than `limit`. It stops soon after they do.
  bool exceeds(const Space& space, Ref count, Cell limit);
  bool holds_anywhere(const Space& space, Ref truth) { return exceeds(space, truth, 0); }

  // For the rewrites.

  /// The most cells that one table may have.
  static constexpr double largest_table = 1 << 28;

  /// The value of `node` at each position of `space`, as longs or doubles.
  Array tabulate(const Space& space, Ref node);
  /// A load of `table` at `index`.
  Ref look_up(const Array& table, Ref index);
  /// `node` planned for being evaluated `times` times.
  Ref plan(Ref node, double times);

  Graph& graph;

 private:
  Ref plan_arguments(Ref node, double times);
  Ref tabulated(Ref node, double times);
  Ref rewrite(Ref node, double times);
  Ref recall(Ref node, double times);
  Ref hoist(Ref node, double times);
  Array fill_table(const Space& space, Ref planned);

  TableMemo* memo_;
  Faults faults_ = Faults::stop;
  Ref varying_ = nullptr;  ///< What depends on it gets no table.
  double work_ = 0;

  struct Planned {
    Ref node;
    double times;  ///< It is good for about this many.
  };
  std::unordered_map<Ref, Planned> planned_;
};

/// The cells of a table.
inline Cell* cells_of(const Array& table) { return reinterpret_cast<Cell*>(table.data()); }

/// A table of `size` zeros.
Array make_table(size_t size, bool real);

/// `variables` without `variable`.
Refs without(Refs variables, Ref variable);

// Each rewrite takes a reduction with no guard that would be evaluated `times` times. It returns what replaces it, or
// null if it does not apply or would not pay. It may combine the terms in another order, as a kernel may; beyond that
// it gives the same value, for NaN, infinities and signed zeros too. Each file says when its rewrite holds.

/// nth(i, k in 0..N, x[k]): sorts once.
Ref sort_once(Planner& planner, Ref node, double times);
/// sum(k in 0..i, x[k]), and any other range over terms that do not move with it: builds a tree of partial results.
Ref accumulate_once(Planner& planner, Ref node, double times);
/// count(k in 0..N, x[k] == b): makes one pass, adding each term to its bins.
Ref tally_once(Planner& planner, Ref node, double times);
/// sum(k in 0..K, a[i, k] * b[k, j]): calls BLAS, where it is installed.
Ref multiply_matrices(Planner& planner, Ref node, double times);

}  // namespace clrun
