#pragma once

#include <optional>
#include <unordered_map>

#include "check/tolerance/math_rules.hpp"
#include "expr/lower/claim.hpp"

namespace clrun {

/// What a job says about the arithmetic of the kernel behind a check.
struct KernelMath {
  std::optional<Scalar> precision;
  MathRules rules;
};

/// The float format in which a kernel is taken to compute each node of a claim.
///
/// An operation follows its widest operand. One that has only literals and integers under it is open, and takes the
/// format of what it meets: in xd[i] * (1.0 / 3) the division is in double, and in xf[i] * (1.0 / 3) in float.
class Precision {
 public:
  Precision(const Claim& claim, const KernelMath& math);

  /// The format of an open node that meets nothing.
  [[nodiscard]] Scalar usual() const { return usual_; }
  /// The narrowest format of any element that the claim reads, or float. A stated "ulp" counts in it.
  [[nodiscard]] Scalar of_both_sides() const { return of_both_sides_; }
  /// The format that `node` works in, if what takes its result works in `context`.
  Scalar of(Ref node, Scalar context);
  /// The format of a literal or a param. A kernel that mixes floats with doubles may have it in either.
  [[nodiscard]] Scalar of_literal(Scalar context) const;
  /// The format that an element, or the operand of a cast, has before it is converted to of(node).
  Scalar before_conversion(Ref node);
  [[nodiscard]] const MathRules& rules() const { return math_.rules; }

  [[nodiscard]] const KernelMath& math() const { return math_; }

 private:
  std::optional<Scalar> own(Ref node);
  std::optional<Scalar> widest_reaching(Ref variable);
  size_t floats_joined_by(Ref node);

  KernelMath math_;
  Scalar widest_ = Scalar::f64;
  Scalar usual_ = Scalar::f32;
  Scalar of_both_sides_ = Scalar::f32;
  bool has_float_operands_ = false;
  std::unordered_map<Ref, size_t> floats_;
  std::unordered_map<Ref, Refs> assigned_;  ///< The start and the update of each variable of a loop.
  std::unordered_map<Ref, std::optional<Scalar>> own_;
};

/// The float type that `node` converts to or loads, if it is a cast or a load.
std::optional<Scalar> declared_format(Ref node);

/// Half the gap after 1 in a format; but twice that for double, in which the reference rounds as much as the kernel.
double unit_of(Scalar format);

}  // namespace clrun
