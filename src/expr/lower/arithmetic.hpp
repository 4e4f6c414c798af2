#pragma once

#include <optional>
#include <span>

#include "core/base/text.hpp"
#include "core/data/type.hpp"
#include "expr/ir/graph.hpp"

namespace clrun {

/// A scalar with the type that C would give it. Floats of any type are computed in double, signed integers in long.
struct Lane {
  Ref node = nullptr;
  Scalar type = Scalar::i32;
  /// A constant integer division that lost its fraction, which is a mistake where a float is meant.
  bool truncated = false;
  /// The result of a test, such as a < b. It is 1 where a vector's lane in OpenCL would have every bit set.
  bool tested = false;

  static Lane of_test(Ref truth) { return {truth, Scalar::i32, false, true}; }
};
using Lanes = std::vector<Lane>;

Refs nodes_of(const Lanes& lanes);

/// C's rules for operators and conversions, on scalars. Refusals carry no place.
class Arithmetic {
 public:
  /// Faults are reported at `site`, for the lanes where `guard` holds.
  Arithmetic(Graph& nodes, Ref guard, Site site) : graph(nodes), guard_(guard), site_(std::move(site)) {}

  Lane constant(Number number);
  Lane unary(std::string_view symbol, const Lane& x);
  Lane binary(std::string_view symbol, const Lane& a, const Lane& b);
  Lane select(Ref condition, const Lane& a, const Lane& b);

  /// The type that two operands are converted to.
  static Scalar common_type(Scalar a, Scalar b);
  /// An implicit conversion: it does not narrow a float or a signed integer.
  Lane promote(const Lane& x, Scalar to);
  /// An explicit one: it rounds, truncates and wraps.
  Lane cast(const Lane& x, Scalar to);
  /// A real that rounds to the float type `to` as `x` does, which a long that has been rounded to a double may not.
  Lane to_be_rounded(const Lane& x, Scalar to);
  /// Turns a ulong into a long that sorts the same way, and back.
  Ref ordered(const Lane& x);

  Graph& graph;

 private:
  Lane compare(std::string_view symbol, const Lane& a, const Lane& b);
  Lane shift(std::string_view symbol, const Lane& a, const Lane& b);
  Lane integer_operation(std::string_view symbol, const Lane& a, const Lane& b);
  void refuse_overflow(Wide exact, Scalar type) const;

  Ref guard_;
  Site site_;
};

}  // namespace clrun
