#include "check/estimate/moved_values.hpp"

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cstring>

#include "core/base/hash.hpp"
#include "core/data/blocks.hpp"

namespace clrun {
namespace {

/// So that little of a buffer is in host memory at once.
void for_each_piece(Contents& contents,
                    const std::function<bool(const Layout&, const std::byte*, size_t first)>& go_on) {
  const Layout& layout = contents.layout;
  const size_t piece = std::max<size_t>(1, (size_t{4} << 20) / layout.type().size());
  for (size_t first = 0; first < layout.count(); first += piece) {
    const size_t count = std::min(piece, layout.count() - first);
    if (!go_on(Layout(layout.type(), {count}), contents.focus(first, count), first)) return;
  }
}

bool are_all_inputs(const BufferStarts& buffers, std::vector<Cell> cells) {
  constexpr unsigned filter_bits = 14;
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  const auto slot_of = [](Cell cell) { return static_cast<uint64_t>(cell) * mix_step >> (64 - filter_bits); };
  std::bitset<size_t{1} << filter_bits> filter;
  for (const Cell cell : cells) filter.set(slot_of(cell));
  std::vector<std::atomic<bool>> found(cells.size());
  const auto look_in = [&](const Layout& layout, const std::byte* data, size_t /*first*/) {
    for_each_float_block(layout, [&](const ValueBlock& block) {
      const ValueBlock::Cells loaded = block.load(data);
      for (const Cell cell : std::span(loaded).first(block.count)) {
        if (!filter[slot_of(cell)]) continue;
        const auto place = std::ranges::lower_bound(cells, cell);
        if (place != cells.end() && *place == cell) found[static_cast<size_t>(place - cells.begin())] = true;
      }
    });
    return true;
  };
  for (const BufferStart& buffer : buffers) {
    if (buffer.contents && has_floats(buffer.layout.type())) for_each_piece(*buffer.contents, look_in);
  }
  return std::ranges::all_of(found, [](const std::atomic<bool>& is_found) { return is_found.load(); });
}

uint64_t digest_in_any_order(Contents& contents) {
  std::atomic<uint64_t> digest = 0;
  const std::byte* const data = contents.all();
  for_each_float_block(contents.layout, [&](const ValueBlock& block) {
    const ValueBlock::Cells loaded = block.load(data);
    uint64_t part = 0;
    for (const Cell cell : std::span(loaded).first(block.count)) part += mix(0, static_cast<uint64_t>(cell));
    digest += part;
  });
  return digest;
}

}  // namespace

std::vector<size_t> differences_among_inputs(const BufferStarts& buffers, Contents& got, Contents& want) {
  constexpr size_t enough = 32;
  const Type& type = want.layout.type();
  std::vector<size_t> values;
  std::vector<Cell> cells;
  for_each_piece(got, [&](const Layout& layout, const std::byte* data, size_t first) {
    const std::byte* const wanted = want.all() + first * type.size();
    if (std::memcmp(data, wanted, layout.bytes()) == 0) return true;
    for (size_t value = 0; value < layout.values() && values.size() < enough; ++value) {
      const Number is = layout.read(data, value);
      const Number should = layout.read(wanted, value);
      if (!is_float(is.type) || !(std::fabs(is.as_real() - should.as_real()) > 0)) continue;
      values.push_back(first * type.leaves().size() + value);
      cells.insert(cells.end(), {is.cell, should.cell});
    }
    return values.size() < enough;
  });
  return !values.empty() && are_all_inputs(buffers, cells) ? values : std::vector<size_t>();
}

bool is_permutation_of_input(const BufferStarts& buffers, Contents& result) {
  return std::ranges::any_of(buffers, [&, digest = digest_in_any_order(result)](const BufferStart& buffer) {
    return buffer.contents && digest_in_any_order(*buffer.contents) == digest;
  });
}

}  // namespace clrun
