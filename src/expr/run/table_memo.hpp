#pragma once

#include <map>
#include <optional>

#include "expr/plan/rounds.hpp"
#include "expr/run/fault.hpp"

namespace clrun {

/// Keeps the tables of costly references from one case to the next, for sweeps and searches whose params do not touch
/// them. A table is known by the structure of its nodes and the data that they read, so it cannot be stale.
class TableMemo {
 public:
  static uint64_t key_of(Graph& graph, const Tabulation& tabulation, Faults faults);
  static uint64_t key_of(Contents& contents);

  struct Entry {
    Array values;
    bool was_accelerated;
    double work = 0;  ///< That the host has spent on it. What is checked must not depend on whether it is recalled.
  };
  [[nodiscard]] std::optional<Entry> find(uint64_t key, const Layout& layout);
  void keep(uint64_t key, const Entry& entry);

  /// If not 0, tables also go through the cache, to all workers that have the same number.
  uint64_t shared_with = 0;

 private:
  void hold(uint64_t key, const Entry& entry);

  std::map<uint64_t, Entry> tables_;
  size_t bytes_ = 0;
};

}  // namespace clrun
