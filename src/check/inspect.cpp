#include "check/inspect.hpp"

#include <cstring>

#include "base/error.hpp"

namespace clrun {
namespace {

constexpr size_t all_leaves = SIZE_MAX;

std::string value_name(const Contents& contents, size_t index, size_t leaf) {
  return contents.name + contents.layout.subscript(index) + contents.layout.type().leaves()[leaf].path;
}

std::optional<std::string> first_change_in(Contents& before, Contents& after, size_t only_leaf) {
  const Layout& layout = after.layout;
  const size_t leaves = layout.type().leaves().size();
  const size_t piece = (size_t{16} << 20) / layout.type().size();
  for (size_t first = 0; first < layout.count(); first += piece) {
    const size_t count = std::min(piece, layout.count() - first);
    const std::byte* old_data = before.focus(first, count);
    const std::byte* new_data = after.focus(first, count);
    if (std::memcmp(old_data, new_data, count * layout.type().size()) == 0) continue;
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

std::optional<std::string> unchecked_part(const Bitmap& coverage, Contents& after, Contents* before) {
  const size_t count = after.layout.count();
  if (coverage.next(0) == coverage.size()) return std::nullopt;
  for (size_t gap = coverage.next(0, false); gap < coverage.size(); gap = coverage.next(gap + count, false)) {
    const bool whole_field = !after.layout.type().is_numeric() && gap % count == 0 && coverage.next(gap) >= gap + count;
    if (whole_field && before != nullptr && !first_change_in(*before, after, gap / count)) continue;
    return fmt::format("{} of its {} values, and not {}", coverage.count(), coverage.size(),
                       value_name(after, gap % count, gap / count));
  }
  return std::nullopt;
}

}  // namespace clrun
