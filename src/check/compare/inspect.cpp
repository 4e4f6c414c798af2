#include "check/compare/inspect.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"
#include "core/data/poison.hpp"

namespace clrun {
namespace {

constexpr size_t all_leaves = SIZE_MAX;

std::string value_name(const Contents& contents, size_t index, size_t leaf) {
  return contents.name + contents.layout.subscript(index) + contents.layout.type().leaves()[leaf].path;
}

bool is_stored(const Contents& contents, size_t leaf) {
  return contents.stored_lanes.empty() || contents.stored_lanes[leaf];
}

/// How many elements to have in host memory at a time.
size_t piece_of(const Layout& layout) { return std::max<size_t>((size_t{16} << 20) / layout.type().size(), 1); }

bool are_equal(const std::byte* a, const std::byte* b, size_t bytes) {
  std::atomic<bool> differ = false;
  parallel_pieces(bytes, size_t{1} << 20, [&](size_t first, size_t count) {
    if (std::memcmp(a + first, b + first, count) != 0) differ = true;
  });
  return !differ;
}

std::optional<std::string> first_change_in(Contents& before, Contents& after, size_t only_leaf) {
  const Layout& layout = after.layout;
  const size_t leaves = layout.type().leaves().size();
  const size_t piece = std::min(piece_of(layout), layout.count());
  // Data that is generated is made again, always into the same room.
  const Array room(Layout(layout.type(), {before.all_in_view() ? 0 : piece}));
  for (size_t first = 0; first < layout.count(); first += piece) {
    const size_t count = std::min(piece, layout.count() - first);
    if (!before.all_in_view()) before.copy_to(room.data(), first, count);
    const std::byte* old_data = before.all_in_view() ? before.focus(first, count) : room.data();
    const std::byte* new_data = after.focus(first, count);
    if (are_equal(old_data, new_data, count * layout.type().size())) continue;
    for (size_t value = only_leaf == all_leaves ? 0 : only_leaf; value < count * leaves;
         value += only_leaf == all_leaves ? 1 : leaves) {
      const Number was = layout.read(old_data, value);
      const Number is = layout.read(new_data, value);
      if (was != is)
        return fmt::format("{} was {} and is {}", value_name(after, first + value / leaves, value % leaves), was.text(),
                           is.text());
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> first_change(Contents& before, Contents& after) {
  return first_change_in(before, after, all_leaves);
}

double usual_change(Contents& before, Contents& after, const Bitmap* coverage) {
  const size_t count = std::min<size_t>(after.layout.count(), 255);
  const size_t first = (after.layout.count() - count) / 2;
  if (count == 0) return 0;
  const Layout window(after.layout.type(), {count});
  const Array was(window);
  const Array is(window);
  before.copy_to(was.data(), first, count);
  after.copy_to(is.data(), first, count);
  std::vector<double> changes;
  for (size_t i = 0; i < count; ++i) {
    const size_t value = i * window.type().leaves().size();
    const double change = std::fabs(is.read(value).as_real() - was.read(value).as_real());
    changes.push_back(std::isfinite(change) && (coverage == nullptr || coverage->test(first + i)) ? change : 0);
  }
  std::ranges::sort(changes);
  return changes[count / 2];
}

uint64_t digest_of_values(Contents& contents) {
  const Layout& layout = contents.layout;
  uint64_t digest = 0;
  for (size_t first = 0; first < layout.count(); first += piece_of(layout)) {
    const size_t count = std::min(piece_of(layout), layout.count() - first);
    const auto* bytes = reinterpret_cast<const char*>(contents.focus(first, count));
    digest = mix(digest, digest_of({bytes, count * layout.type().size()}));
  }
  return digest;
}

uint64_t digest_of_values(Contents& contents, const Bitmap& coverage) {
  const Layout& layout = contents.layout;
  const size_t leaves = layout.type().leaves().size();
  const std::byte* const data = contents.all();
  uint64_t digest = 0;
  for (size_t at = coverage.next(0); at < coverage.size(); at = coverage.next(at + 1))
    digest +=
        mix(at, static_cast<uint64_t>(layout.read(data, at % layout.count() * leaves + at / layout.count()).cell));
  return digest;
}

std::optional<std::string> unchecked_part(const Bitmap& coverage, Contents& after, Contents* before) {
  const size_t count = after.layout.count();
  if (coverage.next(0) == coverage.size()) return std::nullopt;
  for (size_t gap = coverage.next(0, false); gap < coverage.size(); gap = coverage.next(gap + count, false)) {
    const bool whole_field = !after.layout.type().is_numeric() && gap % count == 0 && coverage.next(gap) >= gap + count;
    if (!is_stored(after, gap / count)) continue;
    if (whole_field && before != nullptr && !first_change_in(*before, after, gap / count)) continue;
    return fmt::format("{} of its {} values, and not {}", coverage.count(), coverage.size(),
                       value_name(after, gap % count, gap / count));
  }
  return std::nullopt;
}

std::optional<std::string> unchecked_change(const Bitmap& coverage, Contents& after, Contents* before) {
  CheckResult rest;
  const uint64_t written = require_untouched(coverage, after, before, rest);
  if (written == 0) return std::nullopt;
  return fmt::format("they leave out {} that a kernel wrote, such as {}", counted(written, "value"),
                     rest.mismatches[0].element);
}

uint64_t require_untouched(const Bitmap& coverage, Contents& after, Contents* before, CheckResult& result) {
  constexpr size_t shown = 5;
  const Layout& layout = after.layout;
  const size_t leaves = layout.type().leaves().size();
  const std::byte* const now = after.all();
  const std::byte* const then = before != nullptr ? before->all() : nullptr;
  uint64_t touched = 0;
  for (size_t gap = coverage.next(0, false); gap < coverage.size(); gap = coverage.next(gap + 1, false)) {
    const size_t leaf = gap / layout.count();
    const size_t value = gap % layout.count() * leaves + leaf;
    const Number is = layout.read(now, value);
    const std::optional<Cell> poison = after.poison ? std::optional(after.poison->cell(leaf)) : std::nullopt;
    const std::optional<Cell> was = then != nullptr ? layout.read(then, value).cell : poison;
    if (was == is.cell || !is_stored(after, leaf)) continue;
    result.fingerprint += mix(gap, static_cast<uint64_t>(is.cell));
    if (++touched > shown) continue;
    result.mismatches.push_back({value_name(after, value / leaves, leaf),
                                 is.text(),
                                 was == poison ? "no write" : Number{is.type, *was}.text() + " as before",
                                 "",
                                 {}});
  }
  result.passed &= touched == 0;
  result.compared += touched;
  result.wrong += touched;
  return touched;
}

}  // namespace clrun
