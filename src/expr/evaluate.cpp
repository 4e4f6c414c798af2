#include "expr/evaluate.hpp"

#include "base/limits.hpp"
#include "expr/evaluator.hpp"
#include "expr/lower/lowering.hpp"

namespace clrun {
namespace {

Number only_value(const std::vector<Number>& lanes, const Syntax& syntax) {
  if (lanes.size() != 1) syntax.site.refuse("one value is needed here, but this has {}", lanes.size());
  return lanes[0];
}

}  // namespace

std::vector<Number> evaluate_lanes(const Syntax& syntax, const Scope& scope, bool as_float) {
  if (syntax.kind == Syntax::Kind::number)
    return {is_float(syntax.number.type) ? Number{Scalar::f64, syntax.number.cell} : syntax.number};
  Graph graph;
  Evaluator evaluator(graph);
  std::vector<Number> numbers;
  for (Lane lane : Lowering(graph, scope).lanes(syntax)) {
    if (as_float)
      lane = syntax.site.blame([&] { return Arithmetic(graph, nullptr, syntax.site).promote(lane, Scalar::f64); });
    // Params are computed before any deadline is set.
    if (scope.buffers.empty() && !lane.node->is_constant() &&
        schedule({}, {lane.node}).cost > limits::param_operations) {
      syntax.site.refuse("this takes more than {:g} operations, the limit for a param", limits::param_operations);
    }
    const Cell stand_in = lane.node->real ? cell_of(1) : 1;
    const Cell cell = scope.rehearsal && !is_plain_arithmetic(lane.node) ? stand_in : evaluator.evaluate(lane.node);
    if (lane.node->real) {
      numbers.push_back({Scalar::f64, cell});
    } else {
      numbers.push_back(is_unsigned(lane.type) ? Number{lane.type, cell} : Number::integer(cell));
    }
  }
  return numbers;
}

Number evaluate(const Syntax& syntax, const Scope& scope) { return only_value(evaluate_lanes(syntax, scope), syntax); }

Number evaluate_as(const Syntax& syntax, const Scope& scope, Scalar type) {
  const Number number = only_value(evaluate_lanes(syntax, scope, is_float(type)), syntax);
  return syntax.site.blame([&] { return number.fitted(type); });
}

size_t evaluate_size(const Syntax& syntax, const Scope& scope, std::string_view what) {
  const Number number = evaluate(syntax, scope);
  const double value = number.as_real();
  // The shape of a buffer that depends on data is not known in a rehearsal, and nor is what follows from its length.
  if (scope.rehearsal && value < 0) return 1;
  if (!(value >= 0 && value < 0x1p62 && value == std::floor(value)))
    syntax.site.refuse("{} must be a whole number from 0 to 2^62, but is {}", what, number.text());
  return static_cast<size_t>(number.fitted(Scalar::i64).cell);
}

}  // namespace clrun
