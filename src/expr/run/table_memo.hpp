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

  [[nodiscard]] std::optional<Array> find(uint64_t key) const;
  void keep(uint64_t key, const Array& table);

 private:
  std::map<uint64_t, Array> tables_;
  size_t bytes_ = 0;
};

}  // namespace clrun
