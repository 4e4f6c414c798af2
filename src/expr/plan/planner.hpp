#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "expr/plan/stage.hpp"

namespace clrun {

/// Finds the reductions that would be computed many times over, or that a better algorithm answers, and leaves look-ups
/// in their place. It reads no data and runs nothing: the tables are stages of the plan.
///
///     y[i] = x[i] / sum(k in 0..N, x[k])        stage  Fill t = sum(k in 0..N, x[k])
///                                               y[i] = x[i] / t[0]
///
/// Plans of one planner share its tables, and a copy of it starts with them.
class Planner {
 public:
  explicit Planner(Graph& nodes) : graph_(nodes) {}

  /// One that avoids the same choices, but shares no tables.
  [[nodiscard]] Planner afresh() const;
  [[nodiscard]] Graph& graph() const { return graph_; }

  /// For outputs that are going to be evaluated `times` times. What depends on `varying` gets no table.
  Plan plan(const Refs& outputs, double times, Ref varying = nullptr);

  /// Keeps later plans from a choice whose stage has failed. To avoid a hoist is to avoid every table.
  void avoid(const Choice& choice);

  /// From now on `node` is planned as `looked_up`.
  void know(Ref node, Ref looked_up) { planned_[node] = {looked_up, INFINITY}; }
  /// What `node` has been planned as.
  [[nodiscard]] Ref as_planned(Ref node) const { return planned_.contains(node) ? planned_.at(node).node : node; }

  /// The most cells that one table may have.
  double largest_table = 1 << 28;
  /// How many times the plans are going to be run.
  double rounds = 1;

 private:
  friend class PlanWriter;

  Ref plan(Ref node, double times);
  Ref plan_operands(Ref node, double times);
  Ref tabulated(Ref node, double times);
  Ref rewritten(Ref node, double times);

  struct Planned {
    Ref node;
    double times;  ///< It is good for about this many.
  };

  Graph& graph_;
  Ref varying_ = nullptr;
  std::unordered_map<Ref, Planned> planned_;
  std::map<Refs, TablePtr> orders_;
  std::set<Choice> avoided_;
};

}  // namespace clrun
