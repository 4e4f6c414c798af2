#pragma once

#include "check/tolerance/math_rules.hpp"
#include "check/tolerance/precision.hpp"

namespace clrun {

/// The most that a device may err in one operation on x: so many ulp of the result, and an absolute error on top.
struct Accuracy {
  double ulp = 0;
  double ulp_per_x = 0;  ///< More ulp for each unit of |x|.
  double absolute = 0;
  double absolute_per_x = 0;

  [[nodiscard]] bool is_exact() const { return ulp == 0 && absolute == 0; }
  [[nodiscard]] bool rounds_correctly() const { return ulp == 0.5; }
};

/// The accuracy of an application that gives a real, by the tables of the OpenCL specification.
Accuracy accuracy_of(Ref node, Scalar format, const MathRules& rules);

}  // namespace clrun
