#include "cli/listings.hpp"

#include <algorithm>

#include "core/protocol/printable.hpp"
#include "report/profile_words.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// Notes stand beside code that is no wider, and below any other.
constexpr size_t widest_code = 60;

constexpr size_t longest_code = 130;

std::string code_text(const std::string& code) {
  return printable(code.size() > longest_code ? valid_utf8(code.substr(0, longest_code)) + " ..." : code);
}

Strings path_rows(const std::vector<PathLine>& path, const Terminal& terminal) {
  size_t width = 0;
  for (const PathLine& line : path) width = std::max(width, line.code.size() <= widest_code ? line.code.size() : 0);
  Strings rows;
  std::string file;
  for (const PathLine& line : path) {
    if (line.place.file.empty()) {
      rows.push_back(terminal.paint(Style::dim, "  ... " + join(line.notes)));
      continue;
    }
    if (std::exchange(file, line.place.file) != file) rows.push_back(terminal.paint(Style::dim, file));
    std::string start = fmt::format("{}{:4} | {:{}}", line.is_marked ? '>' : ' ', line.place.line, code_text(line.code),
                                    line.notes.empty() ? 0 : width);
    const std::string blank = fmt::format("      | {:{}}", "", width);
    if (line.code.size() > width || line.notes.empty()) rows.push_back(std::exchange(start, blank));
    for (const std::string& notes : note_rows(line))
      rows.push_back(std::exchange(start, blank) + "  " +
                     terminal.paint(line.is_marked ? Style::bold : Style::warning, notes));
  }
  return rows;
}

Strings source_rows(const KernelProfile& kernel, const Terminal& terminal) {
  const std::vector<Strings> cells = profile_cells(kernel);
  std::vector<size_t> widths(cells[0].size());
  for (const Strings& row : cells) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  const auto aligned = [&](const Strings& row) {
    std::string text;
    for (size_t column = 0; column < row.size(); ++column)
      text += fmt::format("{:>{}}", row[column], widths[column] + 2);
    return text;
  };
  Strings rows;
  for (size_t i = 0; i < kernel.lines.size(); ++i) {
    const ProfiledLine& line = kernel.lines[i];
    if (i == 0 || kernel.lines[i - 1].place.file != line.place.file)
      rows.push_back(terminal.paint(Style::dim, aligned(cells[0]) + "  " + line.place.file));
    const bool is_named = std::ranges::count(kernel.bottlenecks, line.place, &Bottleneck::place) > 0;
    const std::string row = fmt::format("{} {}{:4} |{}{}", aligned(cells[i + 1]), is_named ? '>' : ' ', line.place.line,
                                        line.text.empty() ? "" : " ", code_text(line.text));
    rows.push_back(is_named         ? terminal.paint(Style::bold, row)
                   : line.runs == 0 ? terminal.paint(Style::dim, row)
                                    : row);
  }
  return rows;
}

}  // namespace

std::string explanation_text(const Explanation& explanation, const Terminal& terminal) {
  Strings rows;
  for (const std::string& line : explanation.summary)
    rows.push_back(rows.empty() ? terminal.paint(Style::bold, line) : "  " + line);
  append(rows, path_rows(explanation.path, terminal));
  for (const Strings* lines : {&explanation.reference, &explanation.contents}) {
    for (const std::string& line : *lines) rows.push_back("  " + line);
  }
  return join(rows, "\n");
}

std::string profile_text(const Result& result, const Terminal& terminal) {
  return join(result.profile.kernels, "\n\n", [&](const KernelProfile& kernel) {
    Strings rows{terminal.paint(Style::bold, "profile of " + kernel.kernel)};
    for (const Setting& fact : profile_facts(result, kernel))
      rows.push_back(fmt::format("  {}{}", terminal.paint(Style::dim, fmt::format("{:10}", fact.name)), fact.value));
    // As in a compiler's messages, the place starts the line.
    for (const Bottleneck& bottleneck : kernel.bottlenecks)
      rows.push_back(fmt::format("{}: {}\n    {}", bottleneck.place.text(),
                                 terminal.paint(Style::warning, bottleneck.text), bottleneck.cure));
    rows.emplace_back();
    append(rows, source_rows(kernel, terminal));
    return join(rows, "\n");
  });
}

}  // namespace clrun
