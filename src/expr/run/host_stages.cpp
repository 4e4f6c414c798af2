#include "expr/run/host_stages.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/data/cells.hpp"
#include "expr/plan/interior.hpp"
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

/// The outputs of `block` are the nodes of a Store.
void write_block(const Block& block, size_t values, const Array& table) {
  const Type& type = table.layout.type();
  const Register& where = block.frame.output(Store::where_at);
  const Register& index = block.frame.output(Store::index_at);
  const Register& leaf = block.frame.output(Store::leaf_at);
  for (size_t value = 0; value < values; ++value) {
    const Cell* cells = block[Store::values_from + value];
    const auto store = [&](size_t lane, size_t count, Cell step) {
      const Leaf& place = type.leaves()[static_cast<size_t>(leaf.at(lane)) + value];
      store_cells(place.scalar, cells + lane, count,
                  table.data() + static_cast<size_t>(index.at(lane)) * type.size() + place.offset,
                  step * static_cast<ptrdiff_t>(type.size()));
    };
    if (where.is_uniform() && where.at(0) != 0 && index.line() && leaf.is_uniform()) {
      store(0, block.count, index.line()->step);
      continue;
    }
    for (size_t lane = 0; lane < block.count; ++lane) {
      if (where.at(lane) != 0) store(lane, 1, 0);
    }
  }
}

}  // namespace

std::optional<Choice> HostStages::make(Table& table) {
  const Choice choice = table.stage().choice;
  const auto make_by = [&]<class Work>(const Work& stage) -> std::optional<Choice> {
    if constexpr (std::is_same_v<Work, stage::Rounds>) {
      return run(stage, table);
    } else if constexpr (std::is_same_v<Work, stage::Carried>) {
      throw std::logic_error("a carried table is read outside its rounds");
    } else {
      try {
        return run(stage, table) ? std::nullopt : std::optional(choice);
      } catch (const FaultError&) {
        // A table covers elements that may never be asked for. Run as written, the fault shows if it is real.
        return Choice{choice.variable, Rewrite::hoist};
      }
    }
  };
  return std::visit(make_by, table.stage().work);
}

void HostStages::carry_out(const Store& store, Table& table) {
  std::vector<Part>& parts = stores_[&table];
  for (const Store& part : parts.empty() ? interior_and_edges(graph_, store) : std::vector<Store>())
    parts.push_back(
        {part.space, Interpreter(graph_, part.space, part.nodes(), rules_, rounds_ * store.space.volume())});
  const Array& values = table.values();
  for (Part& part : parts) {
    work += part.interpreter.cost() * part.space.volume();
    part.interpreter.run(0, part.space.size(),
                         [&](const Block& block) { write_block(block, store.values.size(), values); });
  }
}

bool HostStages::run(const stage::Fill& fill, Table& table) {
  carry_out(Store::in_order(graph_, fill.space, {fill.value}), table);
  return true;
}

bool HostStages::run(const stage::Forbid& forbid, Table& /*table*/) {
  return !Interpreter(graph_, forbid.space, {forbid.truth}, rules_, rounds_ * forbid.space.volume()).total_exceeds(0);
}

bool HostStages::run(const stage::Sort& sort, Table& table) {
  const std::span<Cell> cells(cells_of(table.values()), table.layout.count());
  const auto key = [real = table.is_real()](Cell cell) { return real ? sort_key(cell) : cell; };
  std::ranges::transform(std::span(cells_of(sort.terms->values()), cells.size()), cells.begin(), key);
  sort_rows(cells.data(), cells.size() / sort.row_length, sort.row_length);
  std::ranges::transform(cells, cells.begin(), key);
  return true;
}

bool HostStages::run(const stage::Tree& tree, Table& table) {
  build_segment_tree(tree.leaves->values(), *tree.combiner, cells_of(table.values()));
  return true;
}

bool HostStages::run(const stage::Order& order, Table& table) {
  order_by_keys(order, {cells_of(table.values()), table.layout.count()});
  return true;
}

bool HostStages::run(const stage::MatrixProduct& product, Table& table) {
  return multiply_with_blas(product, table.values());
}

std::optional<Choice> HostStages::run(const stage::Rounds& rounds, Table& table) {
  rounds_ = static_cast<double>(rounds.count);
  Table& carried = *rounds.carried;
  const bool covers = rounds.store.covers(graph_, table.layout);
  if (rounds.start) rounds.start->copy_to(table.values().data(), 0, table.layout.count());
  for (size_t round = 0; round < rounds.count; ++round) {
    if (!rounds.start) {
      cells_of(carried.values())[0] = static_cast<Cell>(round);
    } else if (covers) {
      carried.exchange(table.exchange(carried.values()));
    } else {
      parallel_copy(carried.values().data(), table.values().data(), table.layout.bytes());
    }
    for (const TablePtr& each : rounds.each) {
      if (const std::optional<Choice> failed = make(*each)) return failed;
    }
    carry_out(rounds.store, table);
  }
  return std::nullopt;
}

}  // namespace clrun
