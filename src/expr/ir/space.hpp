#pragma once

#include "expr/ir/graph.hpp"

namespace clrun {

/// All combinations of some variables' values, numbered row-major.
struct Space {
  Refs variables;

  [[nodiscard]] Shape shape() const;
  /// As a real, because a space that is only being considered may be of any size.
  [[nodiscard]] double volume() const;
  [[nodiscard]] size_t size() const { return static_cast<size_t>(volume()); }
  /// The number of the current combination.
  [[nodiscard]] Ref position(Graph& graph) const;
};

/// A rough count of the terms of a reduction, or of the turns of a loop, where nothing tells.
constexpr double unknown_length = 64;
/// A rough count of the terms of a reduction.
double typical_length(const Reduction& over);

}  // namespace clrun
