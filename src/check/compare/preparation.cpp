#include "check/compare/preparation.hpp"

#include <algorithm>

#include "check/tolerance/repeat.hpp"
#include "core/base/limits.hpp"
#include "expr/evaluate.hpp"

namespace clrun {
namespace {

double amount_of(const Syntax& syntax, const Scope& scope, double most = INFINITY) {
  const double amount = evaluate_as(syntax, scope, Scalar::f64).as_real();
  if (!(amount >= 0 && amount < most))
    syntax.site.refuse("this must be at least 0 and less than {}, but is {}", most, amount);
  return amount;
}

std::vector<StatedTolerance> tolerances_of(const Check& check, const Scope& scope, size_t lanes) {
  std::vector<StatedTolerance> tolerances;
  for (size_t lane = 0; lane < lanes; ++lane) {
    const auto amount = [&](const std::vector<Syntax>& amounts) {
      return amounts.empty() ? std::nullopt : std::optional(amount_of(amounts[lane % amounts.size()], scope));
    };
    tolerances.push_back({amount(check.ulp), amount(check.abs), amount(check.rel)});
  }
  return tolerances;
}

size_t steps_of(const Syntax& repeat, const Scope& scope) {
  const size_t steps = evaluate_size(repeat, scope, "\"repeat\"");
  if (steps > limits::step_turns)
    repeat.site.refuse("{} steps are more than the limit of {}", steps, limits::step_turns);
  return steps;
}

/// Whether a kernel in double calls a function that, unlike `/` and sqrt, need not be rounded correctly. On the device
/// the reference would get the very same last bits, and the audit does not see those.
bool shares_double_functions(const Claim& claim, Precision& precision) {
  return std::ranges::any_of(nodes_under(claim.roots()), [&](Ref node) {
    return node->op == Op::apply && node->builtin->ulp > 1 && !node->traits().is_algebraic &&
           precision.of(node, precision.usual()) == Scalar::f64;
  });
}

}  // namespace

Preparation::Preparation(const Check& check, const Scope& scope, const KernelMath& kernel_math, BackEnds* back_ends)
    : evaluator(graph, back_ends),
      claim(lower_claim(check, scope, graph, [this](Ref end) { return evaluator.evaluate(end); })),
      math(kernel_math),
      model{Precision(claim, math), {}},
      reference(make_reference(check, scope, back_ends)),
      subject{evaluator,
              claim,
              model,
              *reference,
              tolerances_of(check, scope, claim.left.size()),
              check.outliers ? amount_of(*check.outliers, scope, 1) : 0} {}

std::unique_ptr<Reference> Preparation::make_reference(const Check& check, const Scope& scope, BackEnds* back_ends) {
  if (back_ends != nullptr && !back_ends->forces_accelerator && shares_double_functions(claim, model.precision))
    back_ends->accelerator = nullptr;
  return check.repeat ? repeated_reference(evaluator, claim, check, scope, math, steps_of(*check.repeat, scope))
                      : direct_reference(evaluator, claim, model, check.states_tolerance());
}

}  // namespace clrun
