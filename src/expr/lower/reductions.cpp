#include "expr/lower/reductions.hpp"

#include <algorithm>

#include "expr/ir/simplify.hpp"
#include "expr/lower/scalar_functions.hpp"

namespace clrun {
namespace {

void require_ranges(const Syntax& call, std::span<const Syntax> ranges, std::string_view example) {
  if (ranges.empty() ||
      !std::ranges::all_of(ranges, [](const Syntax& range) { return range.kind == Syntax::Kind::range; })) {
    call.site.refuse("{} is written as in {}({})", call.text, call.text, example);
  }
}

Reduction open_range(Lowering& lowering, const Syntax& range) {
  Graph& graph = lowering.graph;
  Reduction over{nullptr, lowering.integer(range[0]), lowering.integer(range[1]), nullptr, nullptr};
  over.variable = graph.variable_over(range.text, over.first, over.end);
  lowering.bind(range.text, Lanes{{over.variable}});
  // The reduction keeps the guard and masks its body with it, so that the body itself depends on less.
  over.guard = lowering.take_guard();
  if (lowering.random) lowering.random->counter = graph.apply("$hash", {lowering.random->counter, over.variable});
  return over;
}

Lane fold(Lowering& lowering, const Syntax& call, const std::vector<Reduction>& ranges, Lane term) {
  Graph& graph = lowering.graph;
  Arithmetic math = lowering.math(call.site);
  const std::string& name = call.text;
  const bool orders = name == "min" || name == "max";
  const bool counts = name == "count" || name == "any" || name == "all";
  if (counts) term = {name == "all" ? graph.is_not(graph.truth(term.node)) : graph.truth(term.node)};
  Ref total = orders ? math.ordered(term) : term.node;
  const std::string_view combiner = name == "product" ? "*" : "+";
  for (size_t inner = ranges.size(); inner-- > 0;) {
    Reduction over = ranges[inner];
    over.body = total;
    total = graph.reduce(orders ? ordering_for(name, {term}) : combiner, over);
  }
  if (orders) return {math.ordered({total, term.type}), term.type};
  if (counts && name != "count")
    return {name == "any" ? graph.less(graph.integer(0), total) : graph.at_most(total, graph.integer(0))};
  return {total, std::max(term.type, Scalar::i64)};
}

Lanes reduce_buffer(Lowering& lowering, const Syntax& syntax) {
  Graph& graph = lowering.graph;
  const Value operand = lowering.value(syntax[0]);
  const auto* whole = std::get_if<WholeBuffer>(&operand);
  if (whole == nullptr || !whole->contents->layout.type().is_numeric()) {
    syntax[0].site.refuse("{0} takes a whole buffer of numbers, as in {0}(x), or a range, as in {0}(k in 0..N, x[k])",
                          syntax.text);
  }
  const Layout& layout = whole->contents->layout;
  const Lowering::Nested nested(lowering);
  const auto open_counter = [&](size_t extent) {
    return Reduction{graph.counter("element", extent), graph.integer(0), graph.size(extent), nullptr,
                     lowering.take_guard()};
  };
  std::vector<Reduction> ranges;
  Place place{whole->contents, nullptr, graph.integer(0), layout.type(), whole->checked};
  if (!lowering.reduces_by_lane && layout.type().length() > 1) {
    place.leaf = ranges.emplace_back(open_counter(layout.type().length())).variable;
    place.type = layout.type().element();
  }
  place.index = ranges.emplace_back(open_counter(layout.count())).variable;
  Lanes result = lowering.read(place, syntax[0].site);
  for (Lane& lane : result) lane = fold(lowering, syntax, ranges, lane);
  return result;
}

}  // namespace

bool is_reduction_call(const Syntax& call) {
  if (call.text == "min" || call.text == "max")
    return call.children.size() == 1 || (!call.children.empty() && call[0].kind == Syntax::Kind::range);
  return contains({"sum", "product", "count", "any", "all"}, call.text);
}

Lanes lower_reduction(Lowering& lowering, const Syntax& syntax) {
  lowering.require_arguments(syntax, 1, SIZE_MAX);
  if (syntax.children.size() == 1) return reduce_buffer(lowering, syntax);
  const auto written = std::span(syntax.children).first(syntax.children.size() - 1);
  require_ranges(syntax, written, "k in 0..N, x[k]");
  const Lowering::Nested nested(lowering);
  std::vector<Reduction> ranges;
  for (const Syntax& range : written) ranges.push_back(open_range(lowering, range));
  const size_t first_branch = lowering.branches.size();
  Lanes result = lowering.lanes(syntax.children.back());
  note_ranges(lowering, first_branch, ranges);
  for (Lane& lane : result) lane = fold(lowering, syntax, ranges, lane);
  return result;
}

Lanes lower_nth(Lowering& lowering, const Syntax& syntax) {
  Graph& graph = lowering.graph;
  lowering.require_arguments(syntax, 3, SIZE_MAX);
  const auto written = std::span(syntax.children).subspan(1, syntax.children.size() - 2);
  require_ranges(syntax, written, "i, k in 0..N, x[k]");
  const Ref rank = lowering.integer(syntax[0]);
  const Lowering::Nested nested(lowering);
  Reduction over = open_range(lowering, written[0]);
  Replacements flattened;
  // Further ranges join the first as digits of one variable.
  for (const Syntax& range : written.subspan(1)) {
    const Reduction inner = open_range(lowering, range);
    const std::optional<int64_t> length = constant_difference(inner.end, inner.first);
    if (!length || *length < 1) range.site.refuse("the later ranges of nth must have a constant length");
    const Ref radix = graph.integer(*length);
    const Ref end = graph.multiply(graph.subtract(over.end, over.first), radix);
    const Ref joint = graph.variable_over("position", graph.integer(0), end);
    Replacements digit{{over.variable, graph.add(over.first, graph.apply("/", {joint, radix}))}};
    flattened.try_emplace(over.variable, over.variable);
    Replacements so_far = flattened;
    flattened[inner.variable] = graph.add(substitute(graph, inner.first, so_far), graph.apply("%", {joint, radix}));
    for (auto& [variable, meaning] : flattened) meaning = substitute(graph, meaning, digit);
    over = {joint, graph.integer(0), end, nullptr, over.guard};
  }
  const Ref checked_rank =
      graph.check_index(rank, graph.subtract(over.end, over.first), over.guard, "the range of nth", syntax[0].site);
  return lowering.each_lane({lowering.lanes(syntax.children.back())}, syntax.site,
                            [&](Arithmetic& math, const Lanes& x) {
                              over.body = substitute(graph, math.ordered(x[0]), flattened);
                              return Lane{math.ordered({graph.nth(over, checked_rank), x[0].type}), x[0].type};
                            });
}

}  // namespace clrun
