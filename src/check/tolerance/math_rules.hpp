#pragma once

namespace clrun {

/// What a device and a program's options change about OpenCL's rules for floats.
struct MathRules {
  bool relaxed = false;             ///< -cl-fast-relaxed-math, or its like.
  bool rounds_division = false;     ///< -cl-fp32-correctly-rounded-divide-sqrt
  bool flushes_subnormals = false;  ///< -cl-denorms-are-zero, or a device that has none.
  bool embedded = false;            ///< The embedded profile, which has wider limits.
  bool rounds_to_zero = false;      ///< As only that profile may.
};

}  // namespace clrun
