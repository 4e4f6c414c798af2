#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "report/formats.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text)
    result += special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", int{c});
  return result;
}

struct Place {
  std::string file;
  std::string_view line = "1";
  std::string_view column = "1";
};

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The "file:line:column" that a line starts with.
std::optional<Place> place_in(std::string_view line) {
  const std::vector<std::string_view> parts = split(line, ':');
  for (size_t i = 1; i + 1 < parts.size() && !line.starts_with(' '); ++i) {
    if (is_number(parts[i]) && is_number(parts[i + 1]))
      return Place{std::string(line.data(), parts[i].data() - 1), parts[i], parts[i + 1]};
  }
  return std::nullopt;
}

/// GitHub starts paths at the checkout, wherever a step runs.
std::string from_workspace(const std::string& file) {
  const char* workspace = std::getenv("GITHUB_WORKSPACE");
  std::error_code problem;
  const std::string relative = workspace == nullptr ? "" : std::filesystem::relative(file, workspace, problem).string();
  return relative.empty() || relative.starts_with("../") ? file : relative;
}

std::string annotation(const Result& result, const Place& place, std::string_view message) {
  constexpr std::string_view in_property = "%\r\n:,";
  return fmt::format("::error file={},line={},col={},title={}::{}", escaped(from_workspace(place.file), in_property),
                     place.line, place.column,
                     escaped(fmt::format("clrun: {} {}", case_name(result), name_of(result.status)), in_property),
                     escaped(message, "%\r\n"));
}

}  // namespace

bool under_github_actions() {
  const char* actions = std::getenv("GITHUB_ACTIONS");
  return actions != nullptr && std::string_view(actions) == "true";
}

std::string without_workflow_commands(std::string_view text) {
  // A command is "::" after any blanks at the start of a line, or "##[" anywhere.
  std::string safe;
  bool at_start = true;
  for (size_t i = 0; i < text.size(); ++i) {
    safe += text[i];
    if ((at_start && text.substr(i).starts_with("::")) || text.substr(i).starts_with("##[")) safe += ' ';
    const bool may_be_blank = std::isgraph(static_cast<unsigned char>(text[i])) == 0;
    at_start = text[i] == '\n' || text[i] == '\r' || (at_start && may_be_blank);
  }
  return safe;
}

Strings github_annotations(const Result& result) {
  if (result.is_good()) return {};
  // Each line that starts with a place begins an annotation, and the lines below belong to it.
  const std::string text = failure_text(result);
  std::vector<std::pair<Place, std::string>> findings;
  for (const std::string_view line : split(text, '\n')) {
    const bool is_aside =
        line.find(": warning: ") != std::string_view::npos || line.find(": note: ") != std::string_view::npos;
    if (const std::optional<Place> place = place_in(line); place && !is_aside) findings.emplace_back(*place, "");
    if (!findings.empty()) findings.back().second.append(line).push_back('\n');
  }
  if (findings.empty()) findings.emplace_back(Place{result.job}, text);
  Strings lines;
  for (const auto& [place, message] : findings) lines.push_back(annotation(result, place, trim(message)));
  return lines;
}

}  // namespace clrun
