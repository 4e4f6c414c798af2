#pragma once

#include <functional>
#include <map>

#include "expr/ir/graph.hpp"

namespace clrun {

/// Keeps the tables of costly reductions from one case to the next, for searches whose params do not touch the
/// reference. A table is known by the structure of its reduction and the bytes that this reads, so it cannot be stale.
class TableMemo {
 public:
  /// The table of `node` over its free variables, made by `make` unless it is known.
  Array table_of(Ref node, const std::function<Array()>& make);

 private:
  std::map<uint64_t, Array> tables_;
  size_t bytes_ = 0;
};

}  // namespace clrun
