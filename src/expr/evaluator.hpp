#pragma once

#include "expr/back_ends.hpp"
#include "expr/run/interpreter.hpp"

namespace clrun {

/// Takes nodes to values: has them planned, runs the plan's stages, and plans again without any that fails. What it
/// evaluates shares its tables, and a copy of it starts with them.
class Evaluator {
 public:
  explicit Evaluator(Graph& nodes, BackEnds* back_ends = nullptr, WorkLimit* limit = nullptr)
      : graph(nodes), planner_(nodes), back_ends_(back_ends), limit_(limit) {}

  /// For nodes that are going to be evaluated at every position of a space. Where another back end, tiles or an earlier
  /// case serve better than the interpreter, this computes them now, and from then on they are looked up.
  void precompute(const Space& space, const Refs& nodes, Faults faults);
  /// The table after the steps of a tabulation.
  TablePtr take_steps(const Tabulation& tabulation, Faults faults);

  /// An interpreter that is going to run at `times` positions; by default, at all.
  Interpreter compile(const Space& space, const Refs& outputs, Faults faults, std::optional<double> times = {});
  /// For expressions that are going to be compiled once for each value of `varying`: makes the tables that all of them
  /// share, and returns a rough count of the operations that are left for one position.
  double share_tables(const Refs& outputs, Ref varying, double times);
  /// Interpreter::values_at, on whichever back end is best. It ignores faults.
  std::vector<Cell> values_at(const Space& space, const Refs& outputs, std::span<const size_t> positions);
  /// The value of a node without free variables.
  Cell evaluate(Ref node);

  /// A rough count of the operations that have gone into tables and values_at.
  [[nodiscard]] double work() const { return work_; }

  Graph& graph;

 private:
  [[nodiscard]] RunRules rules_for(Faults faults) const;
  /// The planned outputs, with every table that they read made.
  Refs prepare(const Refs& outputs, Faults faults, double times, Ref varying);
  /// Those of `nodes` that may be worth a table, for `times` evaluations.
  Refs costly_among(const Space& space, const Refs& nodes, double times);
  /// What the interpreter would take.
  Cost cost_as_written(const Space& space, const Refs& nodes, double times, Ref varying = nullptr);
  void look_up_from_now_on(const Space& space, const Refs& nodes, const TablePtr& table);
  /// Like precompute(), at some positions. If it makes a table for those alone, it returns that.
  TablePtr precompute_at(const Space& space, const Refs& nodes, std::span<const size_t> positions);

  Planner planner_;
  BackEnds* back_ends_;
  WorkLimit* limit_;
  double work_ = 0;
};

}  // namespace clrun
