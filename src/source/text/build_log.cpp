#include "source/text/build_log.hpp"

#include <algorithm>
#include <charconv>

namespace clrun {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view included_from = "In file included from ";

/// "NAME:LINE:COLUMN" in a line of a log.
struct Mention {
  size_t start = 0;
  size_t end = 0;
  std::string name;
  size_t line = 0;
  size_t column = 0;  ///< 0 after `included_from`, which gives none.
};

std::optional<Mention> find_mention(std::string_view text, size_t from) {
  const char* const end = text.data() + text.size();
  const bool is_inclusion = text.starts_with(included_from);
  for (size_t colon = text.find(':', from); colon != none; colon = text.find(':', colon + 1)) {
    Mention mention;
    auto read = std::from_chars(&text[colon] + 1, end, mention.line);
    if (read.ec != std::errc{} || read.ptr == end || *read.ptr != ':') continue;
    if (!is_inclusion) read = std::from_chars(read.ptr + 1, end, mention.column);
    if (read.ec != std::errc{}) continue;
    // A path may hold spaces, so the name reaches back to a label.
    const std::string_view before = text.substr(0, colon);
    mention.start = from;
    for (const std::string_view label : {std::string_view(": "), std::string_view("<Spelling="), included_from}) {
      if (const size_t at = before.rfind(label); at != none) mention.start = std::max(mention.start, at + label.size());
    }
    mention.end = static_cast<size_t>(read.ptr - text.data());
    mention.name = before.substr(mention.start);
    return mention;
  }
  return std::nullopt;
}

bool is_caret_line(std::string_view line) { return line.find('^') != none && line.find_first_not_of(" \t^~|") == none; }

/// Rewrites the places in a line of a log, and returns the first.
std::optional<SourcePlace> translate(const Source& source, const CompilerPaths& paths, std::string& line) {
  std::optional<SourcePlace> first;
  size_t start = 0;
  for (auto mention = find_mention(line, 0); mention; mention = find_mention(line, mention->end)) {
    const auto found = paths.locate(source, mention->name, mention->line, std::max<size_t>(mention->column, 1));
    if (!found) continue;
    const FilePlace& place = found->place;
    const std::string text = mention->column == 0 ? fmt::format("{}:{}", place.file, place.line) : place.text();
    line.replace(mention->start, mention->end - mention->start, text);
    mention->end = mention->start + text.size();
    if (!first && mention->column > 0) std::tie(first, start) = std::pair(found, mention->start);
  }
  // PoCL writes "error: place: message". Editors and CI servers look for the place first.
  if (first && start > 0) {
    const std::string place = first->place.text();
    const size_t message = std::min(line.find(": ", start + place.size()), line.size() - 2) + 2;
    line = fmt::format("{}: {}{}", place, line.substr(0, start), line.substr(message));
  }
  return first;
}

}  // namespace

Error build_error(const Source& source, const CompilerPaths& paths, std::string_view log) {
  const std::vector<std::string_view> log_lines = split(log, '\n');
  Strings translated;
  std::vector<Finding> findings;
  for (size_t i = 0; i < log_lines.size(); ++i) {
    std::string& line = translated.emplace_back(log_lines[i]);
    const std::optional<SourcePlace> first = translate(source, paths, line);
    const bool is_error = line.find("error: ") != none && (first || findings.empty());
    if (is_error && line.ends_with("file not found")) line += R"(; add its folder to the job's "include", or with -I)";
    const bool has_excerpt = i + 2 < log_lines.size() && is_caret_line(log_lines[i + 2]);
    if (first && !has_excerpt) line += "\n" + excerpt(first->line, first->column - 1);

    if (is_error) {
      findings.push_back({first ? first->place : FilePlace{}, line});
    } else if (!findings.empty()) {
      findings.back().text += "\n" + line;
    }
  }
  return {Status::build_error, join(translated, "\n"), findings};
}

Strings build_warnings(const Source& source, const CompilerPaths& paths, std::string_view log) {
  constexpr size_t most_shown = 10;
  constexpr std::string_view label = "warning: ";
  Strings warnings;
  for (const std::string_view logged : split(log, '\n')) {
    // On a CPU, PoCL says this of every wide vector that is passed to a function.
    if (logged.find(label) == none || logged.find("changes the ABI") != none) continue;
    std::string line(logged);
    const std::optional<SourcePlace> place = translate(source, paths, line);
    if (!place || place->place.file.empty() || line.find(label) == none) continue;
    add_once(warnings, line.erase(line.find(label), label.size()) + "\n" + excerpt(place->line, place->column - 1));
  }
  if (const size_t all = warnings.size(); all > most_shown) {
    warnings.resize(most_shown);
    warnings.push_back(fmt::format("and {} more; --dump saves the whole log", counted(all - most_shown, "warning")));
  }
  return warnings;
}

std::vector<LoggedError> errors_in(const Source& source, const CompilerPaths& paths, std::string_view log) {
  std::vector<LoggedError> errors;
  for (const std::string_view line : split(log, '\n')) {
    const std::optional<Mention> mention = line.find("error: ") == none ? std::nullopt : find_mention(line, 0);
    if (!mention) continue;
    errors.push_back(
        {paths.is_main_text(source, mention->name) ? Source::line_in_text(mention->name, mention->line) : 0,
         std::string(line.substr(line.rfind(": ") + 2))});
  }
  return errors;
}

}  // namespace clrun
