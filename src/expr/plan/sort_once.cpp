// Sorts each row of terms once, where every element asks for one rank of it:
//
//     nth(i, k in 0..N, x[k])
//     sorted[i]
//
// It holds for any data, since it sorts by the same key as nth does: -0 before 0, and a NaN at the end of its sign.
#include <algorithm>

#include "base/parallel.hpp"
#include "expr/plan/planner.hpp"

namespace clrun {
namespace {

/// Sorts each row. Long rows are first split around their middle, and so on, until every core has pieces to sort.
void sort_rows(Cell* cells, size_t rows, size_t length) {
  std::vector<std::span<Cell>> pieces;
  for (size_t row = 0; row < rows; ++row) pieces.emplace_back(cells + row * length, length);
  for (; pieces.size() < 2 * thread_count() && length > (size_t{1} << 16); length /= 2) {
    std::vector<std::span<Cell>> halves(2 * pieces.size());
    parallel_for(pieces.size(), [&](size_t index, size_t /*thread*/) {
      const std::span<Cell> piece = pieces[index];
      halves[2 * index] = piece.first(piece.size() / 2);
      halves[2 * index + 1] = piece.subspan(piece.size() / 2);
      std::nth_element(piece.begin(), halves[2 * index + 1].begin(), piece.end());
    });
    pieces = halves;
  }
  parallel_for(pieces.size(), [&](size_t index, size_t /*thread*/) { std::ranges::sort(pieces[index]); });
}

}  // namespace

Ref sort_once(Planner& planner, Ref node, double times) {
  const Reduction over = Reduction::of(node);
  if (node->op != Op::nth || !over.has_constant_ends()) return nullptr;
  const Space rows{without(over.body->free, over.variable)};
  Space terms = rows;
  terms.variables.push_back(over.variable);
  if (2 * rows.volume() > times || terms.volume() > Planner::largest_table) return nullptr;

  const Array table = planner.tabulate(terms, over.body);
  const std::span<Cell> cells(cells_of(table), terms.size());
  const size_t length = terms.shape().back();
  if (node->real) std::ranges::transform(cells, cells.begin(), sort_key);
  sort_rows(cells.data(), rows.size(), length);
  if (node->real) std::ranges::transform(cells, cells.begin(), sort_key);

  Graph& graph = planner.graph;
  return planner.look_up(
      table, graph.add(graph.multiply(rows.position(graph), graph.size(length)), planner.plan(node->rank(), times)));
}

}  // namespace clrun
