#include "cli/init/missing_macros.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/data/type.hpp"
#include "expr/ir/builtins.hpp"
#include "source/text/c_tokens.hpp"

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

/// Whether a name is OpenCL's own. A compiler lacks it if it is of a later version or of an extension.
bool is_built_in(std::string_view name) {
  static const Strings families = words_of(
      "sub_group_ work_group_ intel_sub_group_ atomic_ atom_ memory_order memory_scope CLK_ ATOMIC_ async_work_group_ "
      "read_image write_image get_image_ vload vstore convert_ native_ get_sub_group_ get_max_sub_group_ "
      "get_num_sub_groups get_enqueued_ get_global_ get_local_ get_kernel_ get_pipe_ reserve_read_pipe "
      "reserve_write_pipe commit_read_pipe commit_write_pipe ndrange_ dot_acc_sat dot_4x8packed_ bitfield_ amd_ "
      "arm_dot");
  static const Strings others = words_of(
      "ctz to_global to_local to_private get_fence read_pipe write_pipe enqueue_kernel enqueue_marker "
      "get_default_queue queue_t clk_event_t bit_reverse");
  return contains(others, name) || Type::in_opencl_c(name) ||
         (name.starts_with("as_") && Type::in_opencl_c(name.substr(3))) || find_builtin(name, true) != nullptr ||
         std::ranges::any_of(families, [&](std::string_view family) { return name.starts_with(family); });
}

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
    std::erase_if(all, [](const Missing& each) { return !each.looks_like_macro() && !is_built_in(each.name); });
  return all;
}

}  // namespace

std::string short_build_error(const CaseOutcome& failure, const std::string& text) {
  std::vector<Missing> missing = missing_macros(failure.message);
  Strings built_in = names_of(missing);
  std::erase_if(built_in, [](const std::string& name) { return !is_built_in(name); });
  std::erase_if(missing, [](const Missing& each) { return is_built_in(each.name); });
  Strings lines;
  for (const Finding& error :
       std::span(failure.findings).first(std::min<size_t>(failure.findings.size(), missing.empty() ? 3 : 1))) {
    const std::vector<std::string_view> own = split(error.text, '\n');
    lines.insert(lines.end(), own.begin(), own.begin() + std::min<ptrdiff_t>(std::ssize(own), 3));
  }
  if (lines.empty()) return failure.message;
  lines.push_back(fmt::format("the build has {}; -v shows its whole log", counted(failure.findings.size(), "error")));
  if (!built_in.empty()) {
    lines.push_back(fmt::format(
        "this build lacks OpenCL's own {}; try --options -cl-std=CL2.0 or CL3.0, or a device that has the extension",
        join(built_in)));
  }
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
