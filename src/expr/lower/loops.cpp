#include "expr/lower/loops.hpp"

#include <algorithm>

namespace clrun {
namespace {

/// Lowers a loop whose variables have the types of `starts`. If an update has a wider type, widens the start instead.
std::optional<Lanes> try_loop(Lowering& lowering, const Syntax& syntax, std::vector<Lanes>& starts) {
  Graph& graph = lowering.graph;
  const Lowering::Nested nested(lowering);
  lowering.random.reset();
  Strings names;
  std::vector<Lanes> updates = starts;
  Loop loop;
  for (Lanes& state : updates) {
    names.push_back(syntax[0][names.size()].text);
    for (Lane& lane : state) {
      loop.starts.push_back(lane.node);
      lane = {loop.variables.emplace_back(graph.variable(names.back(), {}, lane.node->real)), lane.type};
    }
    lowering.bind(names.back(), state);
  }
  loop.condition = graph.both(lowering.guard(), lowering.truth(syntax[1]));

  bool settled = true;
  for (const Syntax& binding : syntax[2].children) {
    const auto which = static_cast<size_t>(std::ranges::find(names, binding.text) - names.begin());
    if (which == names.size())
      binding.site.refuse("'{}' is not one of this loop's variables{}", binding.text, suggestion(binding.text, names));
    const Lanes update = lowering.guarded(binding[0], loop.condition);
    const auto widest_of = [&](const Lanes& a, const Lanes& b) {
      return lowering.each_lane({a, b}, binding.site, [](Arithmetic& math, const Lanes& x) {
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
  Lanes result = lowering.lanes(syntax[3]);
  for (Lane& lane : result) {
    loop.result = lane.node;
    lane = {graph.loop(loop, syntax.site), lane.type};
  }
  return result;
}

}  // namespace

Lanes lower_loop(Lowering& lowering, const Syntax& syntax) {
  std::vector<Lanes> starts;
  {
    const Lowering::Nested nested(lowering);
    for (const Syntax& binding : syntax[0].children) {
      lowering.bind(binding.text, starts.emplace_back(lowering.lanes(binding[0])));
    }
  }
  // A variable that starts as 0 may turn out to be a float or a vector. Types only widen, so this ends.
  for (;;) {
    if (const std::optional<Lanes> result = try_loop(lowering, syntax, starts)) return *result;
  }
}

}  // namespace clrun
