#include "engine/mutate/mutant_runner.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace clrun {
namespace {

/// A compiler's time grows faster than a program does.
constexpr size_t largest_batch = 100;
/// With fewer, a second build would cost more than a second worker saves.
constexpr size_t smallest_to_split = 40;

bool is_small(const CaseOutcome& passed) {
  constexpr size_t few_items = 1 << 12;
  size_t items = 0;
  for (const LaunchResult& launch : passed.launches)
    items += std::accumulate(launch.global.begin(), launch.global.end(), size_t{launch.count}, std::multiplies());
  return items <= few_items;
}

/// A mutant may well do more work than the kernel, and workers share the cores.
double deadline_after(const CaseOutcome& passed) { return 0.5 + 20 * total_seconds(passed.launches); }

}  // namespace

struct MutantRunner::Batch {
  std::vector<const Experiment*> experiments;
  MutantEdits mutant_edits;
  std::map<size_t, double> deadlines;  ///< By the case.
};

/// An experiment on its way through the cases.
struct MutantRunner::Trial {
  BatchPtr batch;
  size_t member;
  std::vector<size_t> left;
  bool has_begun = false;
  bool is_second_try = false;
  size_t present = 0;
};

void MutantRunner::run(const std::vector<Experiment>& experiments, const std::vector<size_t>& cases) {
  chosen_ = cases;
  std::vector<const Experiment*> sharing;
  std::vector<const Experiment*> apart;
  for (const Experiment& each : experiments) {
    const bool is_plain = each.injection.purpose == Injection::Purpose::fault && !shares_builds;
    (each.injection.can_be_switched() && !is_plain ? sharing : apart).push_back(&each);
  }
  size_t count = (sharing.size() + largest_batch - 1) / largest_batch;
  count = std::max(count, std::min(scheduler_.slots(), sharing.size() / smallest_to_split));
  for (size_t i = 0; i < count; ++i) {
    const auto at = [&](size_t part) {
      return sharing.begin() + static_cast<ptrdiff_t>(part * sharing.size() / count);
    };
    start({at(i), at(i + 1)}, true);
  }
  for (const Experiment* each : apart) start({each}, false);
  scheduler_.run(queue_);
}

void MutantRunner::start(std::vector<const Experiment*> experiments, bool is_switched) {
  std::vector<Injection> injections;
  for (const Experiment* each : experiments) injections.push_back(each->injection);
  const auto batch = std::make_shared<Batch>(
      Batch{std::move(experiments), is_switched ? edits_with_switch(injections) : edits_for(*injections[0].fault), {}});
  batch->mutant_edits.has_small_cases =
      is_switched && batch->experiments.size() >= smallest_to_split &&
      std::ranges::all_of(chosen_, [&](size_t which) { return is_small(cases_[which].result); });
  if (is_switched) return check(batch, 0);
  for (const size_t which : chosen_) batch->deadlines[which] = deadline_after(cases_[which].result);
  try_next(std::make_shared<Trial>(Trial{batch, 0, chosen_}));
}

void MutantRunner::check(const BatchPtr& batch, size_t index) {
  const size_t which = chosen_[index];
  const auto request = [=, this]() -> std::optional<Request> {
    if (std::ranges::none_of(batch->experiments, [](const Experiment* each) { return each->is_wanted(); }))
      return std::nullopt;
    batches += index == 0 ? 1 : 0;
    Request unchanged = cases_[which].planned.full_request();
    unchanged.options.sanitize = Sanitize::none;
    unchanged.mutant = batch->mutant_edits;
    return unchanged;
  };
  const auto take = [=, this](const Reply& reply) {
    if (reply.outcome.status != Status::passed || reply.outcome.output.find(MutantEdits::signal) != std::string::npos)
      return split(*batch);
    batch->deadlines[which] = deadline_after(reply.outcome);
    if (index + 1 < chosen_.size()) return check(batch, index + 1);
    for (size_t member = batch->experiments.size(); member-- > 0;)
      try_next(std::make_shared<Trial>(Trial{batch, member, chosen_}));
  };
  index == 0 ? queue_.add_last({request, take}) : queue_.add_next({request, take});
}

/// A question that cannot be asked even alone stays open.
void MutantRunner::split(const Batch& batch) {
  const std::vector<const Experiment*>& all = batch.experiments;
  if (all.size() > 1) {
    const auto middle = all.begin() + std::ssize(all) / 2;
    start({all.begin(), middle}, true);
    start({middle, all.end()}, true);
  } else if (all[0]->injection.purpose == Injection::Purpose::fault) {
    start(all, false);
  }
}

void MutantRunner::try_next(const std::shared_ptr<Trial>& trial) {
  const Batch& batch = *trial->batch;
  const Experiment& experiment = *batch.experiments[trial->member];
  if (trial->left.empty()) return experiment.finish();
  const bool needs_build = !trial->has_begun && !batch.mutant_edits.is_switched;
  const auto request = [=, this, &batch, &experiment]() -> std::optional<Request> {
    if (!std::exchange(trial->has_begun, true) && !experiment.is_wanted()) return std::nullopt;
    batches += needs_build ? 1 : 0;
    trial->present = std::ranges::max(trial->left, {}, [&](size_t each) { return cases_[each].catches; });
    Request mutated = cases_[trial->present].planned.full_request();
    mutated.options.sanitize = Sanitize::none;
    mutated.mutant = batch.mutant_edits;
    mutated.mutant.choice = trial->member + 1;
    mutated.timeouts.running = batch.deadlines.at(trial->present);
    mutated.timeouts.launch = std::max(mutated.timeouts.launch, 2 * mutated.timeouts.running);
    return mutated;
  };
  const auto take = [=, this, &experiment](const Reply& reply) {
    // An earlier mutant may have damaged the worker.
    const bool is_unsure = reply.was_killed || reply.was_lost_between_launches || reply.outcome.status == Status::error;
    trial->is_second_try = is_unsure && !trial->is_second_try;
    if (!trial->is_second_try) std::erase(trial->left, trial->present);
    if (trial->is_second_try || experiment.hear(trial->present, reply)) try_next(trial);
  };
  needs_build ? queue_.add_last({request, take}) : queue_.add_next({request, take});
}

}  // namespace clrun
