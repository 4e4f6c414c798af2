#pragma once

#include "expr/plan/stage.hpp"

namespace clrun {

/// Rough counts of what a plan takes, whichever back end runs it.
struct Cost {
  double operations = 0;     ///< On one value each.
  double multiply_adds = 0;  ///< In matrix products, which go much faster.
  double cells = 0;          ///< Written to tables.
  double passes = 0;         ///< Over a whole table, each of which waits for the last.
  double depth = 0;          ///< The operations that are left if every position has a core of its own.
  double largest_table = 0;  ///< In cells, among those on the way to the result.
  double all_tables = 0;     ///< The cells of all of those.
  /// The reduction or loop whose pass takes most operations, how many those are, and how often it is evaluated.
  Ref costliest = nullptr;
  double costliest_operations = 0;
  double costliest_times = 0;

  /// Counts in evaluating planned `nodes` over `space`, at `times` positions in each of `rounds`.
  void add(const Space& space, const Refs& nodes, double times, double rounds = 1);
  /// Counts in the stages of some tables.
  void add(const std::vector<TablePtr>& tables, double rounds = 1);

  [[nodiscard]] double seconds_on_host() const;
  /// Why it is so much, for a user.
  [[nodiscard]] std::string reason() const;
};

/// All cores together.
double operations_per_second();

}  // namespace clrun
