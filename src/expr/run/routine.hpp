#pragma once

#include <memory>
#include <vector>

#include "expr/ir/graph.hpp"

namespace clrun {

/// Nodes in the order in which they run, each with a register. A reduction's or loop's body is a routine of its own,
/// and what does not depend on its variables stays outside.
struct Routine {
  struct Instruction {
    Ref node;
    size_t result;
    /// Registers of the node's arguments, but for a reduction: first, end, guard[, rank]; and for a loop: the starts.
    std::vector<size_t> operands;
    /// A reduction's body; or a loop's turn (condition, updates) and its result.
    std::vector<Routine> inner;
    /// Whether a reduction's variable walks along memory, so that a block should span it.
    bool contiguous = false;
    /// A rough count of its operations for one element.
    double cost = 1;
  };

  /// A value that is computed by the enclosing routine.
  struct Import {
    size_t inner;
    size_t outer;
  };

  std::vector<Instruction> code;
  std::vector<Import> imports;
  std::vector<size_t> outputs;
  /// The first registers hold the inputs.
  size_t registers = 0;
  /// A rough count of operations for one element.
  double cost = 0;
};

Routine schedule(const Refs& inputs, const Refs& outputs);

}  // namespace clrun
