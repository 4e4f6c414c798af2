#include "check/allowance/exactness.hpp"

#include <algorithm>
#include <numbers>

#include "check/allowance/errors.hpp"

namespace clrun {
namespace {

struct Wrapping {
  std::string_view name;
  double period;  ///< 0 if that is the second operand.
};

constexpr std::array<Wrapping, 6> wrappings{
    {{"fract", 1}, {"modf", 1}, {"fmod", 0}, {"remainder", 0}, {"atan2", 2 * std::numbers::pi}, {"atan2pi", 2}}};

const Wrapping* wrapping_of(Ref node) {
  return node->op == Op::apply ? find_named(wrappings, node->builtin->name) : nullptr;
}

}  // namespace

bool only_scales(Ref node) {
  if (node->is(Role::multiply)) return std::ranges::any_of(node->args, is_power_of_two);
  return node->is(Role::divide) ? is_power_of_two(node->args[1])
                                : node->op == Op::apply && node->builtin->name == "ldexp";
}

Ref is_exact(Graph& graph, Facts& facts, Ref node, Scalar format) {
  const auto is_scale = [&](Ref x) {
    return facts.is_fine(x) ? graph.integer(0) : graph.equal(errors::grain(graph, x), graph.abs(x));
  };
  // OpenCL lets any other division be off, even 6 / 3.
  if (node->is(Role::divide)) return is_scale(node->args[1]);

  Ref exact = graph.integer(0);
  if (node->is(Role::multiply)) exact = graph.either(is_scale(node->args[0]), is_scale(node->args[1]));
  if (facts.is_fine(node)) return exact;

  Refs grains;
  for (const Ref arg : node->args) grains.push_back(errors::grain(graph, arg->real ? arg : node));
  if (node->is(Role::multiply) || grains.size() == 3) {
    grains[1] = graph.multiply(grains[0], grains[1]);
    grains.erase(grains.begin());
  }
  const Ref exact_up_to = graph.multiply(graph.real(1 / unit_roundoff(format)), graph.min(grains[0], grains.back()));
  return graph.either(exact, graph.at_most(graph.abs(node), exact_up_to));
}

bool is_decision(Precision& precision, Ref node) {
  if (node->op != Op::apply || !node->builtin->takes_real) return false;
  if (!node->real || node->is(Role::whole)) return true;
  const std::optional<Scalar> cast = declared_format(node);
  return cast && *cast < precision.before_conversion(node);
}

Ref period_of(Graph& graph, Ref node) {
  const Wrapping* wrapping = wrapping_of(node);
  if (wrapping == nullptr) return nullptr;
  return wrapping->period == 0 ? node->args[1] : graph.real(wrapping->period);
}

bool may_jump(Precision& precision, Ref node) { return is_decision(precision, node) || wrapping_of(node) != nullptr; }

}  // namespace clrun
