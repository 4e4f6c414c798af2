#pragma once

#include "check/allowance/reference.hpp"
#include "check/compare/tolerance.hpp"

namespace clrun {

/// A check that is ready to be compared.
struct Subject {
  Evaluator& evaluator;
  const Claim& claim;
  KernelModel& model;
  Reference& reference;
  std::vector<Tolerance> tolerances;  ///< For each lane.
  double outliers;

  [[nodiscard]] Graph& graph() const { return evaluator.graph; }
  [[nodiscard]] size_t lanes() const { return tolerances.size(); }
  [[nodiscard]] bool is_derived() const { return !tolerances[0].is_stated(); }
  [[nodiscard]] bool is_condition() const { return claim.right.empty(); }
};

}  // namespace clrun
