#pragma once

#include "expr/ir/space.hpp"
#include "job/job.hpp"

namespace clrun {

/// A buffer's "expr" as nodes.
struct LoweredFormula {
  Space indices;
  Refs leaves;  ///< One for each value of an element.
};

/// `key` picks the random data.
LoweredFormula lower_formula(const Data& formula, const Layout& layout, const Scope& scope, uint64_t key, Graph& graph);

}  // namespace clrun
