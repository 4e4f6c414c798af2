#include "worker/fill/print.hpp"

#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/data/poison.hpp"

namespace clrun {
namespace {

constexpr size_t most_elements = 2048;
constexpr size_t shown_at_each_end = 64;
constexpr size_t line_width = 100;

void add_elements(Contents& contents, const Box& box, size_t first, size_t count, Strings& lines) {
  const Layout& layout = contents.layout;
  for (size_t number = first; number < first + count; ++number) {
    const size_t index = box.index_of(number);
    const std::string element = element_text(contents, index, box.leaves);
    const bool starts_row = number == first || index % layout.shape().back() == 0 || number % box.extents.back() == 0;
    if (starts_row || lines.back().size() + element.size() > line_width)
      lines.push_back("  " + layout.subscript(index));
    lines.back().append(" ").append(element);
  }
}

}  // namespace

bool is_unwritten(Contents& contents, size_t index, size_t leaf) {
  return contents.poison && contents.layout.read(contents.focus(index, 1), leaf).cell == contents.poison->cell(leaf) &&
         contents.poison->confirm(index, leaf);
}

std::string element_text(Contents& contents, size_t index, std::vector<size_t> leaves) {
  const Type& type = contents.layout.type();
  if (leaves.empty()) {
    leaves.resize(type.leaves().size());
    std::iota(leaves.begin(), leaves.end(), 0);
  }
  const bool is_bare = leaves.size() == 1 && (type.is_numeric() || type.leaves().size() > 1);
  const std::string values = join(leaves, ", ", [&](size_t leaf) {
    return (type.is_numeric() || is_bare ? "" : type.leaves()[leaf].path.substr(1) + "=") +
           (is_unwritten(contents, index, leaf) ? "unwritten"
                                                : contents.layout.read(contents.focus(index, 1), leaf).text());
  });
  return is_bare ? values : fmt::format("({})", values);
}

std::string slice_text(const Slice& slice, const Box& box, Contents& contents) {
  const size_t count = box.count();
  if (count == 1 && !slice.ranges.empty())
    return fmt::format("{}{}{} = {}", slice.name, contents.layout.subscript(box.index_of(0)), slice.path,
                       element_text(contents, box.index_of(0), box.leaves));
  Strings lines{fmt::format("{}: {}{}", slice.text, slice.ranges.empty() ? "" : "of ", contents.layout.text())};
  add_elements(contents, box, 0, count <= most_elements ? count : shown_at_each_end, lines);
  if (count > most_elements) {
    lines.push_back(
        fmt::format("  ... {} more; --save {}=FILE.csv writes them all", count - 2 * shown_at_each_end, slice.name));
    add_elements(contents, box, count - shown_at_each_end, shown_at_each_end, lines);
  }
  return join(lines, "\n");
}

}  // namespace clrun
