#include "job/source/build_log.hpp"

#include <algorithm>
#include <charconv>

namespace clrun {
namespace {

/// "NAME:LINE:COLUMN" in a line of a log.
struct Mention {
  size_t start;
  size_t end;
  size_t line;
  size_t column;
};

/// Every driver has its own name for the text: a temporary file, <kernel>, input.cl or 1.
std::optional<Mention> find_mention(std::string_view text, size_t from) {
  const char* const end = text.data() + text.size();
  for (size_t colon = text.find(':', from); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    Mention mention{};
    const auto line = std::from_chars(&text[colon] + 1, end, mention.line);
    if (line.ec != std::errc{} || line.ptr == end || *line.ptr != ':') continue;
    const auto column = std::from_chars(line.ptr + 1, end, mention.column);
    if (column.ec != std::errc{}) continue;
    // A path may hold spaces, so the name reaches back to a label such as "error: " or "<Spelling=".
    const std::string_view before = text.substr(0, colon);
    const size_t label = before.rfind(": ");
    mention.start = std::max({from, label == std::string_view::npos ? 0 : label + 2, before.rfind('=') + 1});
    mention.end = static_cast<size_t>(column.ptr - text.data());
    const std::string name(before.substr(mention.start));
    if (!name.ends_with(".h")) return mention;
  }
  return std::nullopt;
}

bool is_caret_line(std::string_view line) {
  return line.find('^') != std::string_view::npos && line.find_first_not_of(" \t^~|") == std::string_view::npos;
}

/// Rewrites the places in a line of a log, and returns the first.
std::optional<Mention> translate(const Source& source, std::string& line) {
  std::optional<Mention> first;
  for (auto mention = find_mention(line, 0); mention && mention->line - 1 < source.lines.size();
       mention = find_mention(line, mention->end)) {
    const std::string place = source.place_of(mention->line, mention->column).text();
    line.replace(mention->start, mention->end - mention->start, place);
    mention->end = mention->start + place.size();
    if (!first) first = mention;
  }
  // PoCL writes "error: place: message". Editors and CI servers look for the place first.
  if (first && first->start > 0) {
    const size_t message = std::min(line.find(": ", first->end), line.size() - 2) + 2;
    line = fmt::format("{}: {}{}", line.substr(first->start, first->end - first->start), line.substr(0, first->start),
                       line.substr(message));
  }
  return first;
}

}  // namespace

Error build_error(const Source& source, std::string_view log) {
  const std::vector<std::string_view> log_lines = split(log, '\n');
  const std::vector<std::string_view> text_lines = split(source.text, '\n');
  Strings translated;
  std::vector<Finding> findings;
  for (size_t i = 0; i < log_lines.size(); ++i) {
    std::string& line = translated.emplace_back(log_lines[i]);
    const std::optional<Mention> first = translate(source, line);
    const bool is_error = line.find("error: ") != std::string::npos && (first || findings.empty());
    const bool has_excerpt = i + 2 < log_lines.size() && is_caret_line(log_lines[i + 2]);
    if (first && !has_excerpt) line += "\n" + excerpt(text_lines[first->line - 1], first->column - 1);

    if (is_error) {
      findings.push_back({first ? source.place_of(first->line, first->column) : FilePlace{}, line});
    } else if (!findings.empty()) {
      findings.back().text += "\n" + line;
    }
  }
  return {Status::build_error, join(translated, "\n"), findings};
}

}  // namespace clrun
