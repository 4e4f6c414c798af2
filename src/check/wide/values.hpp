#pragma once

#include "check/compare/prepared_check.hpp"
#include "core/base/bitmap.hpp"

// The two sides of a claim as plain numbers, with no tolerance.
namespace clrun::wide {

struct Value {
  size_t number = 0;  ///< position * lanes + lane
  double got = 0;
  double want = 0;

  /// got - want. It is 0 if they are the same, NaN included, and infinite if otherwise either is not finite.
  [[nodiscard]] double off() const { return difference(got, want); }
  static double difference(double one, double other);
};
using Values = std::vector<Value>;

/// The values of a claim that are further off than something allows.
struct Excess {
  Bitmap all;
  size_t count = 0;
  /// All of them, or as many of the worst as are worth keeping, in rising order.
  Values worst = {};
};

/// `allowed` is called from many threads, for the values that are off at all.
Excess values_beyond(const PreparedCheck& subject, const std::function<double(const Value&)>& allowed);

/// How far off each value is, by its number.
std::vector<float> errors_of(const PreparedCheck& subject);

/// `numbers` are in rising order.
Values values_at(const PreparedCheck& subject, const std::vector<size_t>& numbers);
/// The same values in another run. If `keeps_wants`, only what the kernel gave is read.
Values values_again(const PreparedCheck& subject, const Values& values, bool keeps_wants = false);

/// Up to `most` of those in a set, from all over it.
std::vector<size_t> some_of(const Bitmap& set, size_t most);

}  // namespace clrun::wide
