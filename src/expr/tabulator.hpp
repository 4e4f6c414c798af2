#pragma once

#include "expr/route.hpp"

namespace clrun {

/// Runs stages on the host, in order, and adds what that takes to `work`. Returns the choice of one that fails.
std::optional<Choice> run_on_host(Graph& graph, std::vector<TablePtr> stages, const RunRules& rules, double& work);

/// Makes a whole table in the way that is quickest: from the memo, on the accelerator, or on the host in tiles.
class Tabulator {
 public:
  Tabulator(const Planner& planner, BackEnds* back_ends, const RunRules& rules);

  struct Made {
    TablePtr table;
    const Tabulation* choice = nullptr;
  };
  /// Makes whichever of some tabulations is quickest. A fault is thrown.
  ///
  /// A caller that can do without a table gives the seconds that this takes it. The host would gain nothing by making
  /// one, so then only the accelerator is tried, and if that is no quicker, nothing is made.
  Made make(std::span<const Tabulation> choices, std::optional<double> seconds_without);
  /// The same for one. If it takes `seconds` that are worth keeping it for later cases, it is made in any event.
  TablePtr make_or_recall(const Tabulation& tabulation, double seconds, bool is_needed);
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
