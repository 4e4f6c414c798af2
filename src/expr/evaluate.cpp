#include "expr/evaluate.hpp"

#include "core/base/interrupt.hpp"
#include "core/base/limits.hpp"
#include "expr/evaluator.hpp"
#include "expr/lower/lowering.hpp"

namespace clrun {
namespace {

template <class Item>
Item only_value(const std::vector<Item>& lanes, const Syntax& syntax) {
  if (lanes.size() != 1) syntax.site.refuse("one value is needed here, but this has {}", lanes.size());
  return lanes[0];
}

Scalar type_of(const Lane& lane) {
  if (lane.node->real) return Scalar::f64;
  return is_unsigned(lane.type) ? lane.type : Scalar::i64;
}

Number literal_of(const Syntax& number) {
  return is_float(number.number.type) ? Number{Scalar::f64, number.number.cell} : number.number;
}

/// Params are computed before any deadline is set. What the count beforehand misses, such as the turns of a loop, is
/// counted as it runs, with room for the interpreter's own cost.
Cell evaluate_param(Graph& graph, Ref node, const Site& site) {
  constexpr double overhead = 200;
  if (node->is_constant()) return node->value;
  try {
    WorkLimit limit(overhead * limits::param_operations);
    if (schedule({}, {node}).cost <= limits::param_operations) return Evaluator(graph, nullptr, &limit).evaluate(node);
  } catch (const WorkLimit::Exceeded&) {
    // It is refused in the same words.
  }
  site.refuse("this takes more than {:g} operations, the limit for a param", limits::param_operations);
}

}  // namespace

std::vector<Number> evaluate_lanes(const Syntax& syntax, const Scope& scope, bool as_float) {
  if (syntax.kind == Syntax::Kind::number) return {literal_of(syntax)};
  throw_if_interrupted();
  Graph graph;
  Evaluator evaluator(graph);
  std::vector<Number> numbers;
  for (Lane lane : Lowering(graph, scope).lanes(syntax)) {
    if (as_float)
      lane = syntax.site.blame([&] { return Arithmetic(graph, nullptr, syntax.site).promote(lane, Scalar::f64); });
    numbers.push_back({type_of(lane), !scope.contents ? evaluate_param(graph, lane.node, syntax.site)
                                                      : evaluator.evaluate(lane.node)});
  }
  return numbers;
}

std::vector<Outline> outline_lanes(const Syntax& syntax, const Scope& scope) {
  if (syntax.kind == Syntax::Kind::number) return {{literal_of(syntax).type, literal_of(syntax)}};
  Graph graph;
  std::vector<Outline> outlines;
  for (const Lane& lane : Lowering(graph, scope).lanes(syntax)) {
    Outline& each = outlines.emplace_back(Outline{type_of(lane), std::nullopt});
    if (is_plain_arithmetic(lane.node)) each.value = {each.type, plain_value(lane.node)};
  }
  return outlines;
}

Outline outline(const Syntax& syntax, const Scope& scope) { return only_value(outline_lanes(syntax, scope), syntax); }

Number evaluate(const Syntax& syntax, const Scope& scope) { return only_value(evaluate_lanes(syntax, scope), syntax); }

Number evaluate_as(const Syntax& syntax, const Scope& scope, Scalar type) {
  const Number number = only_value(evaluate_lanes(syntax, scope, is_float(type)), syntax);
  return syntax.site.blame([&] { return number.fitted(type); });
}

size_t evaluate_size(const Syntax& syntax, const Scope& scope, std::string_view what) {
  const Number number = evaluate(syntax, scope);
  const double value = number.as_real();
  if (!(value >= 0 && value < 0x1p62 && value == std::floor(value)))
    syntax.site.refuse("{} must be a whole number from 0 to 2^62, but is {}", what, number.text());
  return static_cast<size_t>(number.fitted(Scalar::i64).cell);
}

}  // namespace clrun
