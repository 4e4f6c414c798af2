#include "check/tolerance/exactness.hpp"

#include <algorithm>

#include "check/tolerance/errors.hpp"

namespace clrun {

bool only_scales(Ref node) {
  if (node->is(Role::multiply)) return std::ranges::any_of(node->args, is_power_of_two);
  return node->is(Role::divide) ? is_power_of_two(node->right()) : node->traits().only_scales;
}

Ref is_exact(Graph& graph, Facts& facts, Ref node, Scalar format) {
  const auto is_scale = [&](Ref x) {
    return facts.is_fine(x) ? graph.integer(0) : graph.equal(errors::resolution(graph, x), graph.abs(x));
  };
  // OpenCL lets any other division be off, even 6 / 3.
  if (node->is(Role::divide)) return is_scale(node->right());

  Ref exact = graph.integer(0);
  if (node->is(Role::multiply)) exact = graph.either(is_scale(node->left()), is_scale(node->right()));
  if (facts.is_fine(node)) return exact;

  Refs resolutions;
  for (const Ref arg : node->args) resolutions.push_back(errors::resolution(graph, arg->real ? arg : node));
  if (node->is(Role::multiply) || resolutions.size() == 3) {
    resolutions[1] = graph.multiply(resolutions[0], resolutions[1]);
    resolutions.erase(resolutions.begin());
  }
  const Ref exact_up_to =
      graph.multiply(graph.real(1 / unit_roundoff(format)), graph.min(resolutions[0], resolutions.back()));
  return graph.either(exact, graph.at_most(graph.abs(node), exact_up_to));
}

Ref comes_out_even(Graph& graph, Facts& facts, Ref node, Scalar format) {
  const bool divides = node->is(Role::divide);
  const Ref scales = divides ? is_exact(graph, facts, node, format) : graph.integer(0);
  if (facts.is_fine(node)) return scales;
  const Ref remainder =
      graph.apply("fma", {node, divides ? node->right() : node, graph.apply("$negate", {node->operand()})});
  const Ref fits = graph.equal(node, graph.stored(node, format));
  return graph.either(scales, graph.both(fits, graph.equal(remainder, graph.real(0))));
}

bool is_decision(Precision& precision, Ref node) {
  if (node->op != Op::apply || !node->builtin->takes_real) return false;
  if (!node->real || node->is(Role::whole)) return true;
  const std::optional<Scalar> cast = declared_format(node);
  return cast && *cast < precision.before_conversion(node);
}

Ref period_of(Graph& graph, Ref node) {
  const std::optional<double> period = node->traits().period;
  if (!period) return nullptr;
  return *period == Traits::second_operand ? node->right() : graph.real(*period);
}

bool may_jump(Precision& precision, Ref node) {
  return is_decision(precision, node) || node->traits().period.has_value();
}

}  // namespace clrun
