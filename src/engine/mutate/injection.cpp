#include "engine/mutate/injection.hpp"

namespace clrun {
namespace {

/// What goes before an expression. Two parentheses close it.
std::string opening(const Injection& injection, size_t choice) {
  using Use = SourceFault::Use;
  const SourceFault& fault = *injection.fault;
  if (injection.purpose != Injection::Purpose::fault) {
    return fmt::format("((void)(clrun_chosen({}) && {} && clrun_signal()), (", choice,
                       injection.purpose == Injection::Purpose::signal_if_altered ? fault.alters : "1");
  }
  const std::string changed(trim(fault.changed()));
  // Of a branch between two ids, PoCL 3.1 makes code that does not link.
  if (fault.kind == "id") return fmt::format("(clrun_chosen({0}) * ({1}) + !clrun_chosen({0}) * (", choice, changed);
  const char* const cast = fault.use == Use::truth ? "!!" : fault.use == Use::effect ? "(void)" : "";
  return fmt::format("(clrun_chosen({0}) ? {1}({2}) : {1}(", choice, cast, changed.empty() ? "0" : changed);
}

}  // namespace

MutantEdits edits_for(const SourceFault& fault) {
  const Stretch& change = fault.change;
  const bool drops_all = fault.expression && trim(fault.changed()).empty();
  return {{{change.text->digest, change.from(), change.to(), drops_all ? "(void)0" : " " + fault.replacement + " "}}};
}

MutantEdits edits_with_switch(const std::vector<Injection>& injections) {
  MutantEdits mutant_edits{.edits = {}, .is_switched = true};
  std::vector<std::pair<size_t, SourceEdit>> openings;
  for (const Injection& injection : injections) {
    const Stretch& expression = injection.fault->expression;
    const uint64_t digest = expression.text->digest;
    mutant_edits.edits.push_back({digest, expression.to(), expression.to(), "))"});
    openings.emplace_back(expression.to(), SourceEdit{digest, expression.from(), expression.from(),
                                                      opening(injection, openings.size() + 1)});
  }
  // Of those that start together, the longest is the outermost.
  std::ranges::stable_sort(openings, std::greater(), [](const auto& each) { return each.first; });
  for (auto& [end, edit] : openings) mutant_edits.edits.push_back(std::move(edit));
  return mutant_edits;
}

}  // namespace clrun
