#include "report/formats.hpp"
#include "report/mutants.hpp"
#include "report/words.hpp"

namespace clrun {
namespace {

/// Text that stays text, in a table's cell or a heading.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&') {
      result += markup_escaped({&c, 1});
      continue;
    }
    if (std::string_view("\\`*_[]|~$#!").find(c) != std::string_view::npos) result += '\\';
    result += c == '\n' ? ' ' : c;
  }
  return result;
}

/// Indented lines are code whatever they hold, where a fence could be closed from inside.
std::string code_block(std::string_view text) {
  return join(split(text, '\n'), "\n", [](std::string_view line) { return fmt::format("    {}", line); });
}

}  // namespace

std::string markdown(const Report& report) {
  std::string text =
      fmt::format("## clrun: {}{}\n\n| case | device | status | time | outcome |\n| --- | --- | --- | --- | --- |\n",
                  tally_text(report.results), report.interrupted ? " (" + interruption_text(report) + ")" : "");
  for (const Result& result : report.results) {
    const Timing& timing = result.bench.timing;
    text += fmt::format("| {0} | {1} | {2}{3}{2} | {4} | {5} |\n", escaped(case_name(result)), escaped(result.device),
                        result.is_good() ? "" : "**", escaped(name_of(result.status)),
                        timing.samples > 0 ? "median " + seconds_text(timing.median) : seconds_text(result.seconds),
                        escaped(headline(result)));
  }
  for (const Tuning& tuning : report.best) {
    text += fmt::format("\n### Tuning of {}\n\nThe best of {} takes {}.\n\n{}\n", escaped(title_of(tuning)),
                        counted(tuning.variants.size(), "variant"), seconds_text(tuning.seconds),
                        code_block(tuning.options));
  }
  for (const Result& result : report.results) {
    const std::string details = result.is_good() ? join(remarks_on(result), "\n") : failure_text(result);
    if (!details.empty()) text += fmt::format("\n### {}\n\n{}\n", escaped(case_name(result)), code_block(details));
    if (const std::string survivors = mutants_text(result.mutation); !survivors.empty())
      text += fmt::format("\n### Survivors of {}\n\n{}\n", escaped(case_name(result)), code_block(survivors));
  }
  return text;
}

}  // namespace clrun
