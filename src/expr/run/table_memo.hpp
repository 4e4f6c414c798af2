#pragma once

#include <map>
#include <optional>

#include "expr/ir/graph.hpp"

namespace clrun {

/// Keeps the tables of costly reductions from one case to the next, for searches whose params do not touch the
/// reference. A table is known by the structure of its reduction and the bytes that this reads, so it cannot be stale.
class TableMemo {
 public:
  /// What the table of `reduction` over its free variables is known by.
  static uint64_t key_of(Ref reduction);

  [[nodiscard]] std::optional<Array> find(uint64_t key) const;
  void keep(uint64_t key, const Array& table);

 private:
  std::map<uint64_t, Array> tables_;
  size_t bytes_ = 0;
};

}  // namespace clrun
