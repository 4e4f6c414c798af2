#include "check/allowance/accuracy.hpp"

#include <algorithm>

namespace clrun {
namespace {

/// What a half_ function may be off by, in ulp of a float.
constexpr double rough_ulp = 8192;

struct Relaxed {
  std::string_view name;
  Accuracy accuracy;
};

// The table for -cl-fast-relaxed-math. It bounds sin and cos only up to pi, so beyond that the bound grows with the
// argument. Functions that it lets a driver derive from exp or log lose their relative accuracy near 0.
constexpr Accuracy trigonometric{.ulp = 4, .absolute = 0x1p-11, .absolute_per_x = 0x1p-21};
constexpr Accuracy exponential{.ulp = 3, .ulp_per_x = 2};
constexpr Accuracy logarithmic{.ulp = 3, .absolute = 0x1p-21};
constexpr Accuracy from_exp_or_log{.ulp = rough_ulp, .absolute = 0x1p-21};
constexpr std::array<Relaxed, 20> relaxed_table{{
    {"/", {.ulp = 2.5}},        {"sqrt", {.ulp = 3}},
    {"rsqrt", {.ulp = 2}},      {"sin", trigonometric},
    {"cos", trigonometric},     {"sinpi", trigonometric},
    {"cospi", trigonometric},   {"exp", exponential},
    {"exp2", exponential},      {"exp10", {.ulp = rough_ulp}},
    {"log", logarithmic},       {"log2", logarithmic},
    {"log10", logarithmic},     {"expm1", from_exp_or_log},
    {"log1p", from_exp_or_log}, {"sinh", from_exp_or_log},
    {"tanh", from_exp_or_log},  {"asinh", from_exp_or_log},
    {"atanh", from_exp_or_log}, {"tan", {.ulp = rough_ulp, .absolute = 0x1p-11}},
}};

Accuracy relaxed_accuracy(const Builtin& function) {
  const Relaxed* listed = find_named(relaxed_table, function.name);
  return listed != nullptr ? listed->accuracy : Accuracy{.ulp = rough_ulp};
}

}  // namespace

Accuracy accuracy_of(Ref node, Scalar format, bool relaxed) {
  if (node->is(Role::approximate)) {
    // The specification leaves native_ functions to the driver. They get what half_ ones and relaxed math get.
    const Ref function = node->args[0];
    Accuracy accuracy = function->op == Op::apply ? relaxed_accuracy(*function->builtin) : Accuracy();
    accuracy.ulp = rough_ulp * unit_of(Scalar::f32) / unit_of(format);
    accuracy.ulp_per_x = accuracy.absolute_per_x = 0;
    return accuracy;
  }
  const Builtin& builtin = *node->builtin;
  if (builtin.role == Role::to_real) {
    const auto limit = static_cast<Cell>(1 / unit_roundoff(format));
    return {.ulp = node->args[0]->range.within(-limit, limit) && builtin.name == "$real" ? 0 : 0.5};
  }
  if (builtin.ulp <= 0.5) return {.ulp = builtin.ulp};
  Accuracy accuracy = relaxed ? relaxed_accuracy(builtin) : Accuracy{.ulp = builtin.ulp};
  // cl_khr_fp16 has a table of its own, in which nothing is off by more than this.
  if (format == Scalar::f16) accuracy.ulp = builtin.ulp >= 16 ? 4 : 2;
  // The specification bounds no error of lgamma. At its roots, terms of about this size cancel.
  constexpr double cancelling_terms = 8;
  if (builtin.name == "lgamma") accuracy.absolute = 2 * builtin.ulp * unit_of(format) * cancelling_terms;
  return accuracy;
}

}  // namespace clrun
