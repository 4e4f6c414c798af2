#include "check/tolerance/accuracy.hpp"

#include <algorithm>

#include "check/tolerance/thresholds.hpp"

namespace clrun {
namespace {

/// The table for -cl-fast-relaxed-math. What it does not list keeps its accuracy.
Accuracy relaxed_accuracy(const Builtin& function) {
  switch (function.traits.relaxed) {
    case Relaxed::rough: return {.ulp = thresholds::rough_ulp};
    case Relaxed::arc: return {.ulp = thresholds::rough_ulp / 2};
    // The table bounds these only up to pi, so beyond that the bound grows with the argument.
    case Relaxed::sine: return {.ulp = 4, .absolute = 0x1p-11, .absolute_per_x = 0x1p-21};
    case Relaxed::tangent: return {.ulp = thresholds::rough_ulp, .absolute = 0x1p-11};
    case Relaxed::exponential: return {.ulp = 3, .ulp_per_x = 2};
    case Relaxed::logarithm: return {.ulp = 3, .absolute = 0x1p-21};
    // These lose their relative accuracy near 0.
    case Relaxed::from_exp_or_log: return {.ulp = thresholds::rough_ulp, .absolute = 0x1p-21};
    default: return {.ulp = function.ulp};
  }
}

}  // namespace

Accuracy accuracy_of(Ref node, Scalar format, const MathRules& rules) {
  if (node->is(Role::approximate)) {
    // The specification leaves native_ functions to the driver. They get what half_ ones and relaxed math get.
    const Ref function = node->operand();
    Accuracy accuracy = function->op == Op::apply ? relaxed_accuracy(*function->builtin) : Accuracy();
    accuracy.ulp = thresholds::rough_ulp * unit_of(Scalar::f32) / unit_of(format);
    accuracy.ulp_per_x = accuracy.absolute_per_x = 0;
    return accuracy;
  }
  const Builtin& builtin = *node->builtin;
  if (builtin.role == Role::to_real) {
    const auto limit = static_cast<Cell>(1 / unit_roundoff(format));
    return {.ulp = node->operand()->range.within(-limit, limit) && !builtin.traits.reads_unsigned ? 0 : 0.5};
  }
  if (builtin.ulp <= 0.5) return {.ulp = builtin.ulp};
  const bool must_round = format == Scalar::f64 ? !rules.embedded : format == Scalar::f32 && rules.rounds_division;
  if (builtin.traits.can_round_correctly && must_round && !rules.relaxed) return {.ulp = 0.5};
  Accuracy accuracy = rules.relaxed && format == Scalar::f32 ? relaxed_accuracy(builtin) : Accuracy{.ulp = builtin.ulp};
  // The embedded profile allows a division 3 ulp, and no function less than 4.
  if (rules.embedded) accuracy.ulp = std::max(accuracy.ulp, builtin.role == Role::divide ? 3.0 : 4.0);
  // cl_khr_fp16 has a table of its own, in which nothing is off by more than this.
  if (format == Scalar::f16) accuracy.ulp = (builtin.ulp >= 16 ? 4 : 2) + (rules.embedded ? 1 : 0);
  if (builtin.traits.cancels_at_roots)
    accuracy.absolute = 2 * builtin.ulp * unit_of(format) * thresholds::cancelling_terms;
  return accuracy;
}

}  // namespace clrun
