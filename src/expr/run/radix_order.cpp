#include "expr/run/radix_order.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.hpp"

namespace clrun {
namespace {

/// Sorts `places` stably by their keys, a digit at a time from the lowest. Only the bits in which keys differ count, so
/// the bins of a histogram take one pass, and floats three or four.
void sort_by(const Cell* keys, std::span<Cell> places, std::vector<Cell>& spare) {
  if (std::ranges::is_sorted(places, {}, [&](Cell place) { return keys[place]; })) return;
  const auto least = static_cast<uint64_t>(*std::min_element(keys, keys + places.size()));
  const auto above_least = [&](Cell place) { return static_cast<uint64_t>(keys[place]) - least; };
  uint64_t used = 0;
  for (size_t place = 0; place < places.size(); ++place) used |= above_least(static_cast<Cell>(place));
  const int lowest = std::countr_zero(used);
  const int bits = static_cast<int>(std::bit_width(used)) - lowest;
  const int widest = std::clamp(static_cast<int>(std::bit_width(places.size())), 4, 16);
  const int passes = (bits + widest - 1) / widest;
  const int width = (bits + passes - 1) / passes;

  spare.resize(places.size());
  for (int shift = lowest; shift < lowest + bits; shift += width) {
    std::vector<size_t> starts((size_t{1} << width) + 1);
    const auto digit = [&](Cell place) { return above_least(place) >> shift & (starts.size() - 2); };
    for (size_t place = 0; place < places.size(); ++place) ++starts[digit(static_cast<Cell>(place)) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Cell place : places) spare[starts[digit(place)]++] = place;
    std::ranges::copy(spare, places.begin());
  }
}

}  // namespace

void order_by_keys(const stage::Order& order, std::span<Cell> places) {
  parallel_for(places.size() / order.row_length, [&](size_t row, size_t /*thread*/) {
    const std::span<Cell> of_row = places.subspan(row * order.row_length, order.row_length);
    std::iota(of_row.begin(), of_row.end(), 0);
    std::vector<Cell> spare;
    for (size_t key = order.keys.size(); key-- > 0;)
      sort_by(cells_of(order.keys[key]->values()) + row * order.row_length, of_row, spare);
  });
}

}  // namespace clrun
