#pragma once

#include "check/acceptance.hpp"

namespace clrun {

/// A buffer after an assignment has been applied to it many times.
struct Evolved {
  ContentsPtr contents;
  /// The sum of each step's largest allowance. Carried through the steps, a bound would double with each.
  double allowance = 0;
};

/// Applies an assignment to the before contents of its target `steps` times, in double precision.
Evolved evolve(const Check& syntax, const Scope& scope, const std::string& target, size_t steps);

}  // namespace clrun
