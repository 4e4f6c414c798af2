#include "expr/plan/interior.hpp"

#include <algorithm>

namespace clrun {
namespace {

/// The operations that keep an index from being a straight line along `variable`.
ptrdiff_t bends_in(const Store& store, Ref variable) {
  return std::ranges::count_if(nodes_under(store.nodes()), [&](Ref node) {
    const bool is_straight =
        node->op == Op::variable || node->is(Role::add) || node->is(Role::subtract) || node->is(Role::multiply);
    return !node->real && node->depends_on(variable) && !is_straight;
  });
}

Store narrowed(Graph& graph, const Store& store, Interval range) {
  const Ref whole = store.space.variables.back();
  const Ref part = graph.variable_like(whole, range);
  Replacements done{{whole, part}};
  Store changed = store.with([&](Ref node) { return substitute(graph, node, done); });
  changed.space.variables.back() = part;
  return changed;
}

}  // namespace

std::vector<Store> interior_and_edges(Graph& graph, const Store& store) {
  constexpr double least_volume = 1 << 14;
  constexpr double least_extent = 64;
  constexpr Cell widest_edge = 8;
  const Refs& variables = store.space.variables;
  if (variables.size() < 2 || store.space.volume() < least_volume || variables.back()->range.size() < least_extent)
    return {store};
  const Interval range = variables.back()->range;
  const auto interior = [&](Cell edge) { return narrowed(graph, store, {range.low + edge, range.high - edge}); };
  const auto bends = [](const Store& part) { return bends_in(part, part.space.variables.back()); };
  const ptrdiff_t as_written = bends(store);
  const ptrdiff_t fewest = as_written == 0 ? 0 : bends(interior(widest_edge));
  if (fewest == as_written) return {store};

  Cell edge = 1;
  while (bends(interior(edge)) > fewest) ++edge;
  std::vector<Store> parts{narrowed(graph, store, {range.low, range.low + edge - 1}), interior(edge),
                           narrowed(graph, store, {range.high - edge + 1, range.high})};
  for (Store* side : {&parts.front(), &parts.back()}) {
    Refs& order = side->space.variables;
    std::ranges::stable_sort(order, {}, [](Ref variable) { return variable->range.size(); });
  }
  return parts;
}

}  // namespace clrun
