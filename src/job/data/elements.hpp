#pragma once

#include "job/job.hpp"

// Data as a job writes it, laid over the values of a type.
namespace clrun {

/// Where one value of an element comes from. One expression may stand for all `lanes` of a vector or struct.
struct LeafSource {
  const Syntax* syntax = nullptr;  ///< Null for a field that was left out, which is 0.
  size_t lane = 0;
  size_t lanes = 1;
  Shape positions;  ///< Where it is in each array that the expression fills, from the outermost.

  /// Which of an expression's `count` lanes this is. Refuses a count that does not fit.
  [[nodiscard]] size_t pick(size_t count) const;
};

std::vector<LeafSource> leaf_sources(const Data& data, const Type& type);

/// Evaluates one element. A value that does not fit its type is refused.
std::vector<Cell> evaluate_element(const Data& data, const Type& type, const Scope& scope);

/// The layout that nested lists of values or structs have by themselves.
Layout layout_of_values(const Data& data, const Type& type);

/// Evaluates nested lists of values or structs, in order.
std::vector<Cell> evaluate_values(const Data& data, const Type& type, const Scope& scope);
/// Refuses what is wrong with them as they are written, and returns how many values there are.
size_t check_values(const Data& data, const Type& type, const Scope& scope);

}  // namespace clrun
