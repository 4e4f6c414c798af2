#include "expr/audit.hpp"

#include "expr/back_ends.hpp"
#include "support.hpp"

namespace clrun::test {
namespace {

/// Whether the audit accepts a table of sqrt(1 + position) over 300 x 300 after `spoil` has changed its values.
bool passes_audit(const std::function<double(size_t, double)>& spoil) {
  constexpr size_t side = 300;
  Graph graph;
  const Space space{{graph.counter("i", side), graph.counter("j", side)}};
  const Ref node = graph.apply("sqrt", {graph.to_real(graph.add(space.position(graph), graph.integer(1)))});
  const Array table = make_cells(space.size(), true);
  for (size_t at = 0; at < space.size(); ++at)
    cells_of(table)[at] = cell_of(spoil(at, std::sqrt(static_cast<double>(at + 1))));
  try {
    audit(graph, Store::in_order(graph, space, {node}), table, 7);
    return true;
  } catch (const Disagreement&) {
    return false;
  }
}

TEST_CASE("an audit allows last bits, and nothing that a float would show") {
  CHECK(passes_audit([](size_t /*at*/, double value) { return value * (1 + 1e-14); }));
  CHECK_FALSE(passes_audit([](size_t /*at*/, double value) { return value * (1 + 1e-8); }));
  CHECK_FALSE(passes_audit([](size_t at, double value) { return at % 100 == 50 ? NAN : value; }));
}

TEST_CASE("an audit looks at the corners") {
  for (const size_t corner : {size_t{0}, size_t{300 * 300 - 1}})
    CHECK_FALSE(passes_audit([&](size_t at, double value) { return at == corner ? 0 : value; }));
}

}  // namespace
}  // namespace clrun::test
