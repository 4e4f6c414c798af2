#include "engine/mutate/planting.hpp"

namespace clrun {
namespace {

/// What goes before an expression. Two parentheses close it.
std::string opening(const Plant& plant, size_t choice) {
  using Use = PlantableFault::Use;
  const PlantableFault& fault = *plant.fault;
  if (plant.purpose != Plant::Purpose::fault) {
    return fmt::format("((void)(clrun_chosen({}) && {} && clrun_signal()), (", choice,
                       plant.purpose == Plant::Purpose::signal_if_altered ? fault.alters : "1");
  }
  const std::string changed(trim(fault.changed()));
  // Of a branch between two ids, PoCL 3.1 makes code that does not link.
  if (fault.kind == "id") return fmt::format("(clrun_chosen({0}) * ({1}) + !clrun_chosen({0}) * (", choice, changed);
  const char* const cast = fault.use == Use::truth ? "!!" : fault.use == Use::effect ? "(void)" : "";
  return fmt::format("(clrun_chosen({0}) ? {1}({2}) : {1}(", choice, cast, changed.empty() ? "0" : changed);
}

}  // namespace

Planting planted_plainly(const PlantableFault& fault) {
  const Stretch& change = fault.change;
  const bool drops_all = fault.expression && trim(fault.changed()).empty();
  return {{{change.text->digest, change.from(), change.to(), drops_all ? "(void)0" : " " + fault.replacement + " "}}};
}

Planting planted_with_switch(const std::vector<Plant>& plants) {
  Planting planting{.edits = {}, .is_switched = true};
  std::vector<std::pair<size_t, SourceEdit>> openings;
  for (const Plant& plant : plants) {
    const Stretch& expression = plant.fault->expression;
    const uint64_t digest = expression.text->digest;
    planting.edits.push_back({digest, expression.to(), expression.to(), "))"});
    openings.emplace_back(
        expression.to(), SourceEdit{digest, expression.from(), expression.from(), opening(plant, openings.size() + 1)});
  }
  // Of those that start together, the longest is the outermost.
  std::ranges::stable_sort(openings, std::greater(), [](const auto& each) { return each.first; });
  for (auto& [end, edit] : openings) planting.edits.push_back(std::move(edit));
  return planting;
}

}  // namespace clrun
