#include "worker/fill/print.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/data/poison.hpp"

namespace clrun {
namespace {

constexpr size_t most_elements = 2048;
constexpr size_t shown_at_each_end = 64;
constexpr size_t line_width = 100;

void add_elements(Contents& contents, size_t first, size_t count, Strings& lines) {
  const Layout& layout = contents.layout;
  contents.focus(first, count);
  for (size_t index = first; index < first + count; ++index) {
    const std::string element = element_text(contents, index);
    const bool starts_row = index == first || index % layout.shape().back() == 0;
    if (starts_row || lines.back().size() + element.size() > line_width)
      lines.push_back("  " + layout.subscript(index));
    lines.back().append(" ").append(element);
  }
}

}  // namespace

std::string element_text(Contents& contents, size_t index) {
  const std::byte* data = contents.focus(index, 1);
  const Type& type = contents.layout.type();
  Strings values;
  for (const Leaf& leaf : type.leaves()) {
    const size_t number = values.size();
    const Number value = contents.layout.read(data, number);
    const bool unwritten =
        contents.poison && value.cell == contents.poison->cell(number) && contents.poison->confirm(index, number);
    values.push_back((type.is_numeric() ? "" : leaf.path.substr(1) + "=") + (unwritten ? "unwritten" : value.text()));
  }
  return type.kind() == Type::Kind::scalar ? values[0] : fmt::format("({})", join(values));
}

std::string buffer_text(const std::string& name, Contents& contents) {
  const size_t count = contents.layout.count();
  Strings lines{fmt::format("{}: {}", name, contents.layout.text())};
  add_elements(contents, 0, count <= most_elements ? count : shown_at_each_end, lines);
  if (count > most_elements) {
    lines.push_back(
        fmt::format("  ... {} more; --save {}=FILE.csv writes them all", count - 2 * shown_at_each_end, name));
    add_elements(contents, count - shown_at_each_end, shown_at_each_end, lines);
  }
  return join(lines, "\n");
}

}  // namespace clrun
