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
  };
  [[nodiscard]] std::optional<Entry> find(uint64_t key) const;
  void keep(uint64_t key, const Entry& entry);

 private:
  std::map<uint64_t, Entry> tables_;
  size_t bytes_ = 0;
};

}  // namespace clrun
