#include "cli/init/missing_macros.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "job/source/c_tokens.hpp"

namespace clrun {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t most_macros = 20;

struct Missing {
  std::string name;
  std::string_view form;  ///< What follows the name after -D.
  std::string place;

  [[nodiscard]] bool looks_like_macro() const {
    return form == "=TYPE" || name.find_first_of("abcdefghijklmnopqrstuvwxyz") == none;
  }
};

/// `next` is the line below, which shows the source.
std::vector<Missing> missing_in(std::string_view line, std::string_view next) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> complaints{
      {{"undeclared identifier '", "=VALUE"},
       {"unknown type name '", "=TYPE"},
       {"declaration of function '", "=FUNCTION"},
       {"undeclared function '", "=FUNCTION"}}};
  const std::string place(line.substr(0, line.find(": ")));
  for (const auto& [complaint, form] : complaints) {
    if (const size_t at = line.find(complaint); at != none)
      return {{std::string(split(line.substr(at), '\'')[1]), form, place}};
  }
  const size_t include = line.find("expected \"FILENAME\"") == none ? none : next.find("include");
  const CTokens words = include == none ? CTokens() : tokenize_c(next.substr(include + 7)).code;
  std::vector<Missing> names;
  for (size_t i = 0; i < words.size(); ++i) {
    const Missing name{words[i].text, i + 1 < words.size() && words[i + 1] == "(" ? "(x)=TEXT" : "=TEXT", place};
    if (is_identifier(name.name) && (i == 0 || name.looks_like_macro())) names.push_back(name);
  }
  return names;
}

std::vector<Missing> missing_macros(std::string_view log) {
  const std::vector<std::string_view> lines = split(log, '\n');
  std::vector<Missing> all;
  for (size_t i = 0; i < lines.size(); ++i) {
    for (const Missing& missing : missing_in(lines[i], i + 1 < lines.size() ? lines[i + 1] : "")) {
      if (find_named(all, missing.name) == nullptr) all.push_back(missing);
    }
  }
  // The variables of an unknown type are unknown too.
  if (std::ranges::any_of(all, &Missing::looks_like_macro))
    std::erase_if(all, [](const Missing& each) { return !each.looks_like_macro(); });
  return all;
}

}  // namespace

std::string short_build_error(const Result& failure, const std::string& text) {
  const std::vector<Missing> missing = missing_macros(failure.message);
  Strings lines;
  for (const Finding& error :
       std::span(failure.findings).first(std::min<size_t>(failure.findings.size(), missing.empty() ? 3 : 1))) {
    const std::vector<std::string_view> own = split(error.text, '\n');
    lines.insert(lines.end(), own.begin(), own.begin() + std::min<ptrdiff_t>(std::ssize(own), 3));
  }
  if (lines.empty()) return failure.message;
  lines.push_back(fmt::format("the build has {}; -v shows its whole log", counted(failure.findings.size(), "error")));
  if (!missing.empty()) lines.emplace_back("the source uses names that it does not define; if they are macros, add");
  for (const Missing& each : std::span(missing).first(std::min(missing.size(), most_macros)))
    lines.push_back(fmt::format("    {:28} used at {}", fmt::format("-D {}{}", each.name, each.form), each.place));
  if (missing.size() > most_macros) lines.push_back(fmt::format("    and {} more", missing.size() - most_macros));
  return join(lines, "\n") + switches_in(text);
}

std::string switches_in(const std::string& text) {
  Strings tested;
  Strings defined{"defined"};
  for (const CTokens& directive : tokenize_c(text).directives) {
    if (directive[0] == "define" && directive.size() > 1) defined.push_back(directive[1].text);
    for (const CToken& token :
         std::span(directive).subspan(contains({"if", "ifdef", "elif"}, directive[0].text) ? 1 : directive.size())) {
      const bool is_the_drivers = token.text.starts_with("__") || token.text.starts_with("cl_");
      if (is_identifier(token.text) && !is_the_drivers && !contains(tested, token.text)) tested.push_back(token.text);
    }
  }
  std::erase_if(tested, [&](const std::string& name) { return contains(defined, name); });
  tested.resize(std::min(tested.size(), most_macros));
  return tested.empty() ? "" : fmt::format("\nthe source tests for these macros, which -D can give: {}", join(tested));
}

}  // namespace clrun
