#include "worker/explain/explain.hpp"

#include <algorithm>

#include "worker/explain/explain_element.hpp"
#include "worker/explain/local_array.hpp"
#include "worker/sanitize/elements.hpp"

namespace clrun {
namespace {

Explained explain_item(const Tracing& tracing, const ExplainTarget& target) {
  Explained result{{}, tracing.launch_called(target.launch)};
  Explanation& explanation = result.explanation;
  explanation.subject = item_text(explanation.item = target.item);
  ShownPath path;
  explanation.summary = {tracing.launch_text(result.launch) + " has no work-items"};
  tracing.visit({result.launch}, [&](TracedLaunch& traced, size_t launch) {
    const std::string where = tracing.launch_text(launch, traced.launch.variables);
    const std::optional<ItemPlace> place = place_of_item(traced.groups(), {target.item.begin(), target.item.end()});
    if (!place) refuse("there is no such work-item in {}, where {}", where, range_text(traced.groups()));
    const FollowedItem item(traced, plan_to_follow(traced, *place));
    explanation.summary = {fmt::format("{}, in {}", item_in_full(traced, *place), where)};
    append(explanation.summary, item.limits);
    path = show_path(item, {});
  });
  tracing.name_earlier_writers(path, result.launch);
  explanation.path = std::move(path.lines);
  return result;
}

/// `other` may be null.
Explanation explain_array(const Tracing& tracing, const ExplainTarget& target, const Explained* other,
                          Strings known_names) {
  const size_t launch =
      other != nullptr && target.launch.empty() ? other->launch : tracing.launch_called(target.launch);
  Explanation explanation;
  explanation.subject = target.slice.name;
  tracing.visit({launch}, [&](TracedLaunch& traced, size_t /*launch*/) {
    const Shape id = other != nullptr ? other->explanation.item : Shape();
    FollowedItem::Plan plan =
        plan_to_follow(traced, place_of_item(traced.groups(), {id.begin(), id.end()}).value_or(ItemPlace()));
    for (const auto& [number, bound] : traced.objects()) {
      if (bound.object->space != tree::Space::local) continue;
      known_names.push_back(bound.object->name);
      if (bound.object->name == target.slice.name) plan.shown = std::min(plan.shown, number);
    }
    const std::string where = tracing.launch_text(launch, traced.launch.variables);
    if (plan.shown == clrun_no_object)
      refuse("that is no buffer of the job, and no local array in {}{}", where,
             suggestion(target.slice.name, known_names));
    const FollowedItem item(traced, plan);
    explanation.summary = {fmt::format("{}, in the work-group of {}, in {}", target.slice.name,
                                       item_text(traced.groups().id_of(plan.item.group, plan.item.local)), where)};
    explanation.contents = contents_at_barriers(item);
  });
  return explanation;
}

}  // namespace

void explain_subjects(const Setup& setup, const Request& request, const History& history, const Subjects& subjects,
                      CaseOutcome& outcome) {
  const Tracing tracing(setup, request, history);
  const auto is_array = [](const Subject& subject) { return !subject.element && subject.target.item.empty(); };
  std::vector<Subject> arrays_last = subjects.all;
  std::ranges::stable_sort(arrays_last, {}, is_array);
  std::optional<Explained> first;
  for (const Subject& subject : arrays_last) {
    try {
      if (subject.refusal) refuse("{}", *subject.refusal);
      Explained explained = subject.element ? explain_element(tracing, subject, subjects.layouts)
                            : is_array(subject)
                                ? Explained{explain_array(tracing, subject.target, first ? &*first : nullptr,
                                                          names_of(setup.job.buffers))}
                                : explain_item(tracing, subject.target);
      if (!first && !explained.explanation.item.empty()) first = explained;
      outcome.explanations.push_back(std::move(explained.explanation));
    } catch (const Error& error) {
      if (error.status() != Status::invalid) throw;
      outcome.unanswered.push_back({"--explain " + subject.target.text, error.what()});
    }
  }
}

}  // namespace clrun
