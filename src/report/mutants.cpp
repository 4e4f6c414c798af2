#include "report/mutants.hpp"

#include <cmath>
#include <map>

#include "report/formats.hpp"

namespace clrun {
namespace {

std::string_view kind_in_words(const std::string& kind) {
  static const std::map<std::string, std::string_view> words{
      {"comparison", "a comparison changed"}, {"operator", "an operator changed"}, {"index", "an index off by one"},
      {"bound", "a loop off by one"},         {"term", "a term dropped"},          {"statement", "a statement dropped"},
      {"constant", "a wrong constant"},       {"function", "the wrong function"},  {"id", "the wrong id or dimension"},
      {"guard", "a guard removed"},           {"atomic", "an atomic made plain"},  {"barrier", "a barrier removed"}};
  return words.contains(kind) ? words.at(kind) : kind;
}

std::string_view outcome_in_words(const Mutant& mutant) {
  if (mutant.lives()) return mutant.outcome == fates::race ? "may be a race" : "survives";
  if (mutant.outcome == fates::caught) return "is caught";
  if (mutant.outcome == fates::invalid) return "cannot be judged";
  return mutant.outcome == fates::exempt ? "is exempt" : "was not tried";
}

std::string indented(std::string_view start, std::string_view text) {
  return join(split(text, '\n'), "\n", [&](std::string_view line) { return fmt::format("{}{}", start, line); });
}

}  // namespace

std::string score_text(const Mutation& mutation) {
  if (mutation.found == 0) return "no mutants: the job launches no OpenCL C that has a place for a fault";
  const size_t caught = mutation.count(fates::caught);
  // 100% only if it is.
  std::string text = mutation.score < 0
                         ? "no score"
                         : fmt::format("score {:g}%: {} of {} caught", std::floor(1000 * mutation.score + 1e-6) / 10,
                                       caught, counted(caught + mutation.count(fates::survived), "mutant"));
  if (const auto sanitized = std::ranges::count(mutation.mutants, true, &Mutant::needs_sanitizer))
    text += fmt::format(", {} of them only by the sanitizer", sanitized);
  for (const auto& [outcome, words] : {std::pair{fates::race, "that only a race would show"},
                                       {fates::exempt, "exempt"},
                                       {fates::invalid, "that cannot be judged"},
                                       {fates::untried, "not tried"}}) {
    if (const size_t count = mutation.count(outcome)) text += fmt::format("; {} {}", count, words);
  }
  return text;
}

std::string mutant_text(const Mutant& mutant) {
  Strings lines{fmt::format("mutant {} {}: {}", mutant.number, outcome_in_words(mutant), kind_in_words(mutant.kind)),
                indented("  - ", mutant.before), indented("  + ", mutant.after)};
  Strings facts{mutant.reached.empty() ? "" : mutant.reached == "yes" ? "reached" : "never reached", mutant.hint};
  std::erase(facts, "");
  if (!facts.empty()) lines.push_back("    " + join(facts, "; "));
  if (!mutant.caught_in.empty()) {
    lines.push_back(indented("    ", fmt::format("{}: {}", mutant.caught_in, mutant.reason)));
  }
  return join(lines, "\n");
}

std::string mutants_text(const Mutation& mutation, bool all) {
  Strings lines;
  const auto add = [&](const auto& is_meant) {
    for (const Mutant& mutant : mutation.mutants) {
      if (is_meant(mutant)) lines.push_back(mutant.place.text() + ": " + mutant_text(mutant));
    }
  };
  add([&](const Mutant& mutant) { return all && !mutant.lives(); });
  add([](const Mutant& mutant) { return mutant.outcome == fates::survived; });
  if (mutation.count(fates::race) > 0)
    lines.emplace_back("only a race would show these; the sanitizer, which looks for one, has not run");
  add([](const Mutant& mutant) { return mutant.outcome == fates::race; });
  return join(lines, "\n");
}

std::string mutants_html(const Mutation& mutation) {
  std::string html = mutation.files.empty() ? "" : "<p>Beside each line: how many of its mutants are caught.</p>\n";
  for (const MutatedFile& file : mutation.files) {
    std::multimap<size_t, const Mutant*> by_line;
    for (const Mutant& mutant : mutation.mutants) {
      if (mutant.place.file == file.name) by_line.emplace(mutant.place.line, &mutant);
    }
    html += fmt::format("<h4>{}</h4>\n<table class=\"source\">\n", markup_escaped(file.name));
    std::vector<std::string_view> lines = split(file.text, '\n');
    if (file.text.ends_with('\n')) lines.pop_back();
    size_t number = 0;
    for (const std::string_view line : lines) {
      size_t caught = 0;
      size_t judged = 0;
      Strings notes;
      for (auto [each, end] = by_line.equal_range(++number); each != end; ++each) {
        caught += each->second->outcome == fates::caught ? 1 : 0;
        judged += contains({fates::caught, fates::survived}, each->second->outcome) ? 1U : 0U;
        if (each->second->lives()) notes.push_back("<pre>" + markup_escaped(mutant_text(*each->second)) + "</pre>");
      }
      html += fmt::format("<tr class=\"{}\"><th>{}</th><th>{}</th><td><code>{}</code>{}</td></tr>\n",
                          !notes.empty() ? "survivor"
                          : caught > 0   ? "caught"
                                         : "",
                          number, judged > 0 ? fmt::format("{}/{}", caught, judged) : "", markup_escaped(line),
                          join(notes, ""));
    }
    html += "</table>\n";
  }
  return html;
}

}  // namespace clrun
