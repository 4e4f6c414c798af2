#pragma once

#include "expr/plan/planner.hpp"
#include "expr/run/interpreter.hpp"
#include "expr/run/table_memo.hpp"

namespace clrun {

/// Takes nodes to values: has them planned, runs the plan's stages, and plans again without any that fails. What it
/// evaluates shares its tables, and a copy of it starts with them.
class Evaluator {
 public:
  explicit Evaluator(Graph& nodes, TableMemo* memo = nullptr, WorkLimit* limit = nullptr)
      : graph(nodes), planner_(nodes, memo != nullptr), memo_(memo), limit_(limit) {}

  /// A copy for what will not come again in a later case.
  [[nodiscard]] Evaluator without_memo() const;

  /// An interpreter that is going to run at `times` positions; by default, at all.
  Interpreter compile(const Space& space, const Refs& outputs, Faults faults, std::optional<double> times = {});
  /// For expressions that are going to be compiled once for each value of `varying`: makes the tables that all of them
  /// share, and returns a rough count of the operations that are left for one position.
  double share_tables(const Refs& outputs, Ref varying, double times);
  /// Interpreter::values_at for one that runs once, and ignores faults.
  std::vector<Cell> values_at(const Space& space, const Refs& outputs, std::span<const size_t> positions);
  /// The value of a node without free variables.
  Cell evaluate(Ref node);

  /// A rough count of the operations that have gone into tables and values_at.
  [[nodiscard]] double work() const { return work_; }

  Graph& graph;

 private:
  /// The planned outputs, with every table that they read made.
  Refs prepare(const Refs& outputs, Faults faults, double times, Ref varying);
  /// The choice of the first stage that fails, if one does.
  std::optional<Choice> run_stages(Plan plan, Faults faults);

  Planner planner_;
  TableMemo* memo_;
  WorkLimit* limit_;
  double work_ = 0;
};

}  // namespace clrun
