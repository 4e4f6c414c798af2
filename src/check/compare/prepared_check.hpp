#pragma once

#include "check/compare/stated_tolerance.hpp"
#include "check/tolerance/reference.hpp"

namespace clrun {

/// A check that is ready to be compared.
struct PreparedCheck {
  Evaluator& evaluator;
  const Claim& claim;
  KernelModel& model;
  Reference& reference;
  std::vector<StatedTolerance> tolerances;  ///< For each lane.
  double outliers;

  [[nodiscard]] Graph& graph() const { return evaluator.graph; }
  [[nodiscard]] size_t lanes() const { return tolerances.size(); }
  [[nodiscard]] bool is_derived() const { return !tolerances[0].is_stated(); }
  [[nodiscard]] bool is_condition() const { return claim.right.empty(); }
};

}  // namespace clrun
