#pragma once

#include "expr/back_ends.hpp"

namespace clrun {

/// One way to make the table of a tabulation.
struct Route {
  const Tabulation* tabulation;
  Shape tile;
  TablePtr table;
  /// The stages for the accelerator, in order, with `table` last. The host runs all others first.
  std::vector<TablePtr> accelerated;
  Cost cost;
  double seconds = 0;
};

/// Whether the tables on the way to some values are far larger than those values and than what they are made of.
bool needs_tiles(const Cost& cost, const Store& store);

Route route_on_host(const Planner& planner, const Tabulation& tabulation);

/// Nothing if the accelerator cannot take it, or would need more than `to_beat` seconds with the audit.
std::optional<Route> accelerated_route(const Planner& planner, const Tabulation& tabulation, Accelerator& accelerator,
                                       Faults faults, double to_beat);

/// `planner` for trials, in which a table may be of any size, since tiles can make it smaller.
Planner for_trials(Planner planner);

}  // namespace clrun
