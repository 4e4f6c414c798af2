#pragma once

#include "expr/route.hpp"

namespace clrun {

/// Runs stages on the host, in order, and adds what that takes to `work`. Returns the choice of one that fails.
std::optional<Choice> run_on_host(Graph& graph, std::vector<TablePtr> stages, const RunRules& rules, double& work);

/// Makes a whole table in the way that is quickest: from the memo, on the accelerator, or on the host in tiles.
class Tabulator {
 public:
  Tabulator(const Planner& planner, BackEnds* back_ends, const RunRules& rules);

  /// Makes whichever of some tabulations is quickest, and returns its table and its number. `to_beat` are the seconds
  /// that the caller would take without one, and if nothing is quicker, the table is null. A fault is thrown.
  std::pair<TablePtr, size_t> make(const std::vector<Tabulation>& choices, double to_beat);
  /// The same for one, which is kept for later cases if it takes `seconds` that are worth that.
  TablePtr make_or_recall(const Tabulation& tabulation, double seconds, double to_beat);
  /// Tells the user of work that is going to take long.
  void announce(const Cost& cost, double seconds) const;

  /// A rough count of the operations that the interpreter has done for this.
  double work = 0;

 private:
  bool take_accelerated(const Route& route);
  TablePtr take_on_host(Route route);

  Planner planner_;
  Graph& graph_;
  BackEnds none_;
  BackEnds& back_ends_;
  RunRules rules_;
};

}  // namespace clrun
