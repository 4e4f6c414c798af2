#include "expr/run/host_stages.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "expr/run/blas.hpp"
#include "expr/run/radix_order.hpp"
#include "expr/run/segment_tree.hpp"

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

std::optional<Array> HostStages::run(const Table& table) {
  return std::visit([&](const auto& stage) { return this->run(stage, table); }, table.stage().work);
}

std::optional<Array> HostStages::run(const stage::Fill& fill, const Table& table) {
  Array values(table.layout);
  Interpreter interpreter(graph_, fill.space, {fill.value}, rules_);
  work += interpreter.cost() * fill.space.volume();
  interpreter.run(0, fill.space.size(),
                  [&](const Block& block) { std::copy_n(block[0], block.count, cells_of(values) + block.first); });
  return values;
}

std::optional<Array> HostStages::run(const stage::Forbid& forbid, const Table& table) {
  if (Interpreter(graph_, forbid.space, {forbid.truth}, rules_).total_exceeds(0)) return std::nullopt;
  return Array(table.layout);
}

std::optional<Array> HostStages::run(const stage::Sort& sort, const Table& table) {
  Array sorted(table.layout);
  const std::span<Cell> cells(cells_of(sorted), table.layout.count());
  const auto key = [real = table.is_real()](Cell cell) { return real ? sort_key(cell) : cell; };
  std::ranges::transform(std::span(cells_of(sort.terms->values()), cells.size()), cells.begin(), key);
  sort_rows(cells.data(), cells.size() / sort.row_length, sort.row_length);
  std::ranges::transform(cells, cells.begin(), key);
  return sorted;
}

std::optional<Array> HostStages::run(const stage::Tree& tree, const Table& /*table*/) {
  return segment_tree_over(tree.leaves->values(), *tree.combiner);
}

std::optional<Array> HostStages::run(const stage::Order& order, const Table& table) {
  Array places(table.layout);
  order_by_keys(order, {cells_of(places), table.layout.count()});
  return places;
}

std::optional<Array> HostStages::run(const stage::MatrixProduct& product, const Table& /*table*/) {
  return multiply_with_blas(product);
}

}  // namespace clrun
