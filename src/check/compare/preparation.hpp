#pragma once

#include "check/compare/prepared_check.hpp"

namespace clrun {

/// Owns the parts of a PreparedCheck. Making it evaluates the check's numbers, and takes the steps of a "repeat".
struct Preparation {
  Preparation(const Check& check, const Scope& scope, const KernelMath& kernel_math, BackEnds* back_ends);

  Graph graph;
  Evaluator evaluator;
  Claim claim;
  KernelMath math;
  KernelModel model;
  std::unique_ptr<Reference> reference;
  PreparedCheck subject;

 private:
  std::unique_ptr<Reference> make_reference(const Check& check, const Scope& scope, BackEnds* back_ends);
};

}  // namespace clrun
