#include "worker/checks/checked_run.hpp"

#include "core/platform/streams.hpp"

namespace clrun {

CheckedRun::CheckedRun(const Context& context, Marker marker, std::shared_ptr<const PoisonLedger> first_run)
    : ledger(marker, std::move(first_run)), execution(context, ledger) {
  try {
    passed = execution.run();
    if (passed) execution.written.conclude();
  } catch (const std::exception&) {
    passed = false;
    failure = std::current_exception();
  }
}

std::unique_ptr<CheckedRun> run_until_sure(const Context& context,
                                           const std::function<void(CheckedRun&)>& after_first) {
  auto first = std::make_unique<CheckedRun>(context, Marker::first);
  if (after_first) after_first(*first);
  if (!first->ledger.has_suspects() || context.session.memory_damaged) return first;
  const auto first_ledger = std::make_shared<PoisonLedger>(first->ledger);
  // A failure stands even if the second run passes, so only then is the first kept.
  if (first->passed) first.reset();
  const MutedOutput muted;
  auto second = std::make_unique<CheckedRun>(context, Marker::second, first_ledger);
  return first && second->passed ? std::move(first) : std::move(second);
}

}  // namespace clrun
