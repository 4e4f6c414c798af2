#pragma once

#include <string>

#include "core/data/scalar.hpp"

namespace clrun {

/// One value with its declared type. A float of any type is held as a double.
struct Number {
  Scalar type = Scalar::i32;
  Cell cell = 0;

  /// An int if it fits, else a long, as a decimal literal is in C.
  static Number integer(int64_t value) {
    return {wrap(value, Scalar::i32) == value ? Scalar::i32 : Scalar::i64, value};
  }
  static Number real(double value) { return {Scalar::f64, cell_of(value)}; }

  [[nodiscard]] double as_real() const;
  /// The same, but the bits of a long that do not fit leave a trace, so that a narrower float is rounded only once.
  [[nodiscard]] double as_sticky_real() const;
  /// The same value in type `to`, rounded if that is a float type. One that does not fit is refused.
  [[nodiscard]] Number fitted(Scalar to) const;
  /// The shortest text that reads back as this value.
  [[nodiscard]] std::string text() const;
  /// Like text(), with a decimal point in every finite float and a suffix on every unsigned value.
  [[nodiscard]] std::string literal() const;

  bool operator==(const Number&) const = default;
};

}  // namespace clrun
