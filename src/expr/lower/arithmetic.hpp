#pragma once

#include <optional>
#include <span>

#include "base/text.hpp"
#include "data/type.hpp"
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

/// C's rules for operators and conversions, and OpenCL's functions, on scalars. Refusals carry no place.
class Arithmetic {
 public:
  /// Faults are reported at `site`, for the lanes where `guard` holds.
  Arithmetic(Graph& graph, Ref guard, Site site) : graph_(graph), guard_(guard), site_(std::move(site)) {}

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
  /// Turns a ulong into a long that sorts the same way, and back.
  Ref ordered(const Lane& x);

  /// The builtin that "min" or "max" means for these operands. It skips a NaN, unless that may be a kernel's result.
  static std::string_view ordering(std::string_view name, const Lanes& operands);

  /// How many arguments the function of that name takes, if there is one.
  static std::optional<size_t> arity_of(std::string_view name);
  static Strings function_names();
  Lane call(std::string_view name, const Lanes& args);
  /// The bits of `x` as a value of another type of its size. Nothing if the two differ in size or have lanes alike.
  std::optional<Lanes> repack(const Lanes& x, const Type& to);
  /// Whether a lane of a vector, as the third argument of select, picks the second: by its top bit.
  Ref selects(const Lane& mask);

 private:
  Lane compare(std::string_view symbol, const Lane& a, const Lane& b);
  Lane shift(std::string_view symbol, const Lane& a, const Lane& b);
  Lane integer_operation(std::string_view symbol, const Lane& a, const Lane& b);
  void refuse_overflow(Wide exact, Scalar type) const;

  Lane call_builtin(std::string_view name, const Lanes& args);
  Lane call_integer(const Builtin& builtin, const Lanes& args);
  Lane blend_bits(const Lanes& args);
  Lane reinterpret(const Lane& x, Scalar to);
  Lane convert(Lane x, Scalar to, std::string_view modes);

  Graph& graph_;
  Ref guard_;
  Site site_;
};

}  // namespace clrun
