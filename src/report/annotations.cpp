#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/base/environment.hpp"
#include "report/formats.hpp"
#include "report/mutants.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text)
    result += special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", int{c});
  return result;
}

/// GitHub starts paths at the checkout, wherever a step runs.
std::string from_workspace(const std::string& file) {
  const std::string workspace = environment("GITHUB_WORKSPACE");
  std::error_code problem;
  const std::string relative =
      workspace.empty() ? "" : std::filesystem::relative(file, workspace, problem).generic_string();
  return relative.empty() || relative.starts_with("../") ? file : relative;
}

std::string annotation(const Result& result, const FilePlace& place, std::string_view message) {
  constexpr std::string_view in_property = "%\r\n:,";
  return fmt::format("::{} file={},line={},col={},title={}::{}", result.is_good() ? "warning" : "error",
                     escaped(from_workspace(place.file), in_property), place.line, place.column,
                     escaped(fmt::format("clrun: {} {}", case_name(result), name_of(result.status)), in_property),
                     escaped(message, "%\r\n"));
}

}  // namespace

bool under_github_actions() { return environment("GITHUB_ACTIONS") == "true"; }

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
  Strings lines;
  for (const Mutant& mutant : result.mutation.mutants) {
    if (mutant.lives()) lines.push_back(annotation(result, mutant.place, mutant_text(mutant)));
  }
  if (result.is_good()) return lines;
  std::vector<Finding> findings;
  for (const CheckResult& check : result.checks) {
    if (!check.passed) findings.push_back({check.place, failure_text(check)});
  }
  std::ranges::copy_if(result.findings, std::back_inserter(findings),
                       [](const Finding& finding) { return !finding.place.file.empty(); });
  if (findings.empty()) {
    lines.push_back(annotation(result, {result.job}, failure_text(result)));
    return lines;
  }

  for (const std::string& warning : warnings_of(result)) findings.back().text += "\nwarning: " + warning;
  if (!result.command.empty()) findings.back().text += "\nrepeat: " + repeat_command(result);
  for (const Finding& finding : findings) lines.push_back(annotation(result, finding.place, finding.text));
  return lines;
}

}  // namespace clrun
