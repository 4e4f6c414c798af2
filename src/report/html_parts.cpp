#include "report/html_parts.hpp"

#include <algorithm>
#include <span>

#include "report/formats.hpp"
#include "report/profile_words.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

std::string paragraphs(std::span<const std::string> lines) {
  return join(lines, "", [](const std::string& line) { return element("p", line); });
}

std::string path_html(const std::vector<PathLine>& path) {
  std::string rows;
  std::string file;
  for (const PathLine& line : path) {
    if (line.place.file.empty()) {
      rows += fmt::format("<tr><th></th>{}<td></td></tr>\n", element("td", "... " + join(line.notes), "fold"));
      continue;
    }
    if (std::exchange(file, line.place.file) != file)
      rows += fmt::format("<tr><th></th>{}<td></td></tr>\n", element("th", file, "file"));
    rows += fmt::format("<tr class=\"{}\"><th>{}</th><td>{}</td><td class=\"notes\">{}</td></tr>\n",
                        line.is_marked ? "marked" : "", line.place.line, element("code", line.code),
                        join(note_rows(line), "<br>", markup_escaped));
  }
  return rows.empty() ? "" : "<table class=\"source\">\n" + rows + "</table>\n";
}

std::string source_html(const KernelProfile& kernel) {
  const std::vector<Strings> cells = profile_cells(kernel);
  const auto row_of = [](const Strings& row) {
    return join(row, "", [](const std::string& cell) { return element("th", cell); });
  };
  std::string rows;
  for (size_t i = 0; i < kernel.lines.size(); ++i) {
    const ProfiledLine& line = kernel.lines[i];
    if (i == 0 || kernel.lines[i - 1].place.file != line.place.file)
      rows += fmt::format("<tr>{}<th></th>{}</tr>\n", row_of(cells[0]), element("th", line.place.file, "file"));
    const bool is_named = std::ranges::count(kernel.bottlenecks, line.place, &Bottleneck::place) > 0;
    rows += fmt::format("<tr class=\"{}\">{}<th>{}</th><td>{}</td></tr>\n",
                        is_named                         ? "marked"
                        : line.is_code && line.runs == 0 ? "never"
                                                         : "",
                        row_of(cells[i + 1]), line.place.line, element("code", line.text));
  }
  return "<table class=\"source\">\n" + rows + "</table>\n";
}

}  // namespace

std::string element(std::string_view tag, std::string_view text, std::string_view css_class) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, css_class.empty() ? "" : fmt::format(" class=\"{}\"", css_class),
                     markup_escaped(text));
}

std::string explanation_html(const Explanation& explanation) {
  const std::span summary = explanation.summary;
  return element("h4", summary.empty() ? explanation.subject : summary[0]) +
         paragraphs(summary.subspan(summary.empty() ? 0 : 1)) + path_html(explanation.path) +
         paragraphs(explanation.reference) +
         (explanation.contents.empty() ? "" : element("pre", join(explanation.contents, "\n")));
}

std::string profile_html(const Result& result) {
  return join(result.profile.kernels, "", [&](const KernelProfile& kernel) {
    const auto fact_row = [](const Setting& fact) {
      return fmt::format("<tr>{}{}</tr>\n", element("th", fact.name), element("td", fact.value));
    };
    const auto item = [](const Bottleneck& each) {
      return fmt::format("<li>{}<br>{}</li>\n", element("b", fmt::format("Line {}: {}.", each.place.line, each.text)),
                         markup_escaped("Cure: " + each.cure + "."));
    };
    return fmt::format("{}<table class=\"facts\">\n{}</table>\n<ol>{}</ol>\n{}",
                       element("h4", "Profile of " + kernel.kernel), join(profile_facts(result, kernel), "", fact_row),
                       join(kernel.bottlenecks, "", item), source_html(kernel));
  });
}

}  // namespace clrun
