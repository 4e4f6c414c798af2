#pragma once

#include <algorithm>
#include <memory>

#include "core/data/scalar.hpp"

namespace clrun {

class Contents;

/// How far right floats may be from those that a reference gave, where there is no expression to derive that from:
///
///     u * (units * (|value| + typical) + sensitivity) + the rounding of the reference's own store
struct Estimate {
  Scalar format = Scalar::f32;  ///< What the work is taken to be done in, unless a check says. It gives u.
  double units = 0;
  /// The units that hold where the others would allow more than a quarter. They are fewer if the values are whole.
  double units_beyond_quarter = 0;
  /// Doubles: a typical size for each lane or field.
  std::shared_ptr<Contents> typical;
  /// Doubles, one for each value: how far it moves with the inputs, in units of u. Null until that has been measured.
  std::shared_ptr<Contents> sensitivity;

  /// 256 units of a half would be an eighth of a value.
  static double for_format(double units, Scalar format) {
    return format == Scalar::f16 ? std::min(units, 16.0) : units;
  }
};

}  // namespace clrun
