// The part of Lowering that binds variables: reductions, nth and loop.
#include <algorithm>
#include <utility>

#include "expr/ir/simplify.hpp"
#include "expr/lower/lower.hpp"

namespace clrun {
namespace {

using Kind = Syntax::Kind;

void require_ranges(const Syntax& call, std::span<const Syntax> ranges, std::string_view example) {
  if (ranges.empty() || !std::ranges::all_of(ranges, [](const Syntax& range) { return range.kind == Kind::range; })) {
    call.site.refuse("{} is written as in {}({})", call.text, call.text, example);
  }
}

}  // namespace

bool Lowering::is_reduction(const Syntax& call) {
  if (call.text == "min" || call.text == "max")
    return call.children.size() == 1 || (!call.children.empty() && call[0].kind == Kind::range);
  return contains({"sum", "product", "count", "any", "all"}, call.text);
}

Reduction Lowering::open_range(const Syntax& range) {
  Reduction over{nullptr, integer(range[0]), integer(range[1]), nullptr, guard_};
  over.variable = graph_.variable_over(range.text, over.first, over.end);
  bind(range.text, Lanes{{over.variable}});
  // The reduction keeps the guard and masks its body with it, so that the body itself depends on less.
  guard_ = graph_.integer(1);
  if (random) random->counter = graph_.apply("$hash", {random->counter, over.variable});
  return over;
}

Lane Lowering::fold(const Syntax& call, const std::vector<Reduction>& ranges, Lane term) {
  Arithmetic math(graph_, guard_, call.site);
  const std::string& name = call.text;
  const bool orders = name == "min" || name == "max";
  const bool counts = name == "count" || name == "any" || name == "all";
  if (counts) term = {name == "all" ? graph_.is_not(graph_.truth(term.node)) : graph_.truth(term.node)};
  Ref total = orders ? math.ordered(term) : term.node;
  const std::string_view combiner = name == "product" ? "*" : "+";
  for (size_t inner = ranges.size(); inner-- > 0;) {
    Reduction over = ranges[inner];
    over.body = total;
    total = graph_.reduce(orders ? Arithmetic::ordering(name, {term}) : combiner, over);
  }
  if (orders) return {math.ordered({total, term.type}), term.type};
  if (counts && name != "count")
    return {name == "any" ? graph_.less(graph_.integer(0), total) : graph_.at_most(total, graph_.integer(0))};
  return {total, std::max(term.type, Scalar::i64)};
}

Lanes Lowering::reduction(const Syntax& syntax) {
  require_arguments(syntax, 1, SIZE_MAX);
  if (syntax.children.size() == 1) return reduce_buffer(syntax);
  const auto written = std::span(syntax.children).first(syntax.children.size() - 1);
  require_ranges(syntax, written, "k in 0..N, x[k]");
  const Nested nested(*this);
  std::vector<Reduction> ranges;
  for (const Syntax& range : written) ranges.push_back(open_range(range));
  Lanes result = lanes(syntax.children.back());
  for (Lane& lane : result) lane = fold(syntax, ranges, lane);
  return result;
}

Lanes Lowering::reduce_buffer(const Syntax& syntax) {
  const Value operand = value(syntax[0]);
  const auto* whole = std::get_if<WholeBuffer>(&operand);
  if (whole == nullptr || !whole->contents->layout.type().is_numeric()) {
    syntax[0].site.refuse("{0} takes a whole buffer of numbers, as in {0}(x), or a range, as in {0}(k in 0..N, x[k])",
                          syntax.text);
  }
  const Layout& layout = whole->contents->layout;
  const Nested nested(*this);
  const auto open_counter = [&](size_t extent) {
    return Reduction{graph_.counter("element", extent), graph_.integer(0), graph_.size(extent), nullptr,
                     std::exchange(guard_, graph_.integer(1))};
  };
  std::vector<Reduction> ranges;
  Place place{whole->contents, nullptr, graph_.integer(0), layout.type(), whole->checked};
  if (!reduces_by_lane && layout.type().length() > 1) {
    place.leaf = ranges.emplace_back(open_counter(layout.type().length())).variable;
    place.type = layout.type().element();
  }
  place.index = ranges.emplace_back(open_counter(layout.count())).variable;
  Lanes result = read(place, syntax[0].site);
  for (Lane& lane : result) lane = fold(syntax, ranges, lane);
  return result;
}

Lanes Lowering::nth(const Syntax& syntax) {
  require_arguments(syntax, 3, SIZE_MAX);
  const auto written = std::span(syntax.children).subspan(1, syntax.children.size() - 2);
  require_ranges(syntax, written, "i, k in 0..N, x[k]");
  const Ref rank = integer(syntax[0]);
  const Nested nested(*this);
  Reduction over = open_range(written[0]);
  Replacements flattened;
  // Further ranges join the first as digits of one variable.
  for (const Syntax& range : written.subspan(1)) {
    const Reduction inner = open_range(range);
    const std::optional<int64_t> length = constant_difference(inner.end, inner.first);
    if (!length || *length < 1) range.site.refuse("the later ranges of nth must have a constant length");
    const Ref radix = graph_.integer(*length);
    const Ref end = graph_.multiply(graph_.subtract(over.end, over.first), radix);
    const Ref joint = graph_.variable_over("position", graph_.integer(0), end);
    Replacements digit{{over.variable, graph_.add(over.first, graph_.apply("/", {joint, radix}))}};
    flattened.try_emplace(over.variable, over.variable);
    Replacements so_far = flattened;
    flattened[inner.variable] = graph_.add(substitute(graph_, inner.first, so_far), graph_.apply("%", {joint, radix}));
    for (auto& [variable, meaning] : flattened) meaning = substitute(graph_, meaning, digit);
    over = {joint, graph_.integer(0), end, nullptr, over.guard};
  }
  const Ref checked_rank =
      graph_.check_index(rank, graph_.subtract(over.end, over.first), over.guard, "the range of nth", syntax[0].site);
  return each_lane({lanes(syntax.children.back())}, syntax.site, [&](Arithmetic& math, const Lanes& x) {
    over.body = substitute(graph_, math.ordered(x[0]), flattened);
    return Lane{math.ordered({graph_.nth(over, checked_rank), x[0].type}), x[0].type};
  });
}

Lanes Lowering::loop(const Syntax& syntax) {
  std::vector<Lanes> starts;
  {
    const Nested nested(*this);
    for (const Syntax& binding : syntax[0].children) {
      bind(binding.text, starts.emplace_back(lanes(binding[0])));
    }
  }
  // A variable that starts as 0 may turn out to be a float or a vector. Types only widen, so this ends.
  for (;;) {
    if (const std::optional<Lanes> result = try_loop(syntax, starts)) return *result;
  }
}

/// Lowers a loop whose variables have the types of `starts`. If an update has a wider type, widens the start instead.
std::optional<Lanes> Lowering::try_loop(const Syntax& syntax, std::vector<Lanes>& starts) {
  const Nested nested(*this);
  random.reset();
  Strings names;
  std::vector<Lanes> updates = starts;
  Loop loop;
  for (Lanes& state : updates) {
    names.push_back(syntax[0][names.size()].text);
    for (Lane& lane : state) {
      loop.starts.push_back(lane.node);
      lane = {loop.variables.emplace_back(graph_.variable(names.back(), {}, lane.node->real)), lane.type};
    }
    bind(names.back(), state);
  }
  loop.condition = graph_.both(guard_, truth(syntax[1]));

  bool settled = true;
  for (const Syntax& binding : syntax[2].children) {
    const auto which = static_cast<size_t>(std::ranges::find(names, binding.text) - names.begin());
    if (which == names.size())
      binding.site.refuse("'{}' is not one of this loop's variables{}", binding.text, suggestion(binding.text, names));
    const Lanes update = guarded(binding[0], loop.condition);
    const auto widest_of = [&](const Lanes& a, const Lanes& b) {
      return each_lane({a, b}, binding.site, [](Arithmetic& math, const Lanes& x) {
        return math.promote(x[0], Arithmetic::common_type(x[0].type, x[1].type));
      });
    };
    const Lanes widened = widest_of(starts[which], update);
    settled &= std::ranges::equal(widened, starts[which], {}, &Lane::type, &Lane::type);
    updates[which] = widest_of(update, widened);
    starts[which] = widened;
  }
  if (!settled) return std::nullopt;

  for (const Lanes& state : updates) std::ranges::transform(state, std::back_inserter(loop.updates), &Lane::node);
  Lanes result = lanes(syntax[3]);
  for (Lane& lane : result) {
    loop.result = lane.node;
    lane = {graph_.loop(loop, syntax.site), lane.type};
  }
  return result;
}

}  // namespace clrun
