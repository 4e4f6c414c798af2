#include "worker/checks/checked_run.hpp"

#include "core/platform/streams.hpp"
#include "job/turns.hpp"
#include "worker/reference/kernel_reference.hpp"

namespace clrun {

CheckedRun::CheckedRun(const Setup& setup, const CheckPlan& plan, PoisonLedger poison, const RunWatchers& watchers)
    : execution(setup, std::move(poison)),
      written(setup, plan, execution),
      implied(setup.job, plan, execution.buffers, written, execution.launcher.flow),
      setup_(setup),
      plan_(plan) {
  execution.launcher.watcher = watchers.before_launch;
  try {
    if (watchers.before_steps) watchers.before_steps(*this);
    passed = launch_and_check();
    if (passed) written.conclude();
  } catch (const std::exception&) {
    passed = false;
    failure = std::current_exception();
  }
}

bool CheckedRun::launch_and_check() {
  const Scope& scope = execution.scope();
  require_few_turns(setup_.job, scope);
  execution.launcher.follows_flow = true;
  if (!execution.run(*this)) return false;
  execution.launcher.flow.finish();
  bool holds = written.check(setup_.job.checks, scope, &Buffer::host_put);
  holds &= implied.compare_with_reference(scope);
  if (!holds) implied.require_reference_saw_data();
  return implied.compare_against(scope, holds, [this] { return other_side_passes(); }) && holds;
}

bool CheckedRun::other_side_passes() const {
  if (plan_.against->kernels() == nullptr) return plan_.against->source().passes_own_checks();
  const KernelReference& other = *plan_.against->kernels();
  const Timeline::Aside aside(setup_.timeline, other.name);
  CheckPlan plan = plan_;
  plan.against = nullptr;
  plan.on_check = nullptr;
  plan.covers_all = plan.explains = plan.draws = false;
  const Setup setup = other.setup();
  return run_until_sure(setup, plan)->passed;
}

void CheckedRun::before_launch(const step::Launch& /*launch*/) { execution.buffers.remember(plan_.read_before_launch); }

void CheckedRun::after_launch(const step::Launch& /*launch*/, const LaunchResult& result) {
  written.items = {result.global, result.local};
}

void CheckedRun::before_set(Buffer& buffer) { execution.buffers.require_undamaged(buffer); }

bool CheckedRun::expect(const std::vector<Check>& checks) {
  return written.check(checks, execution.scope(), &Buffer::before_launch);
}

std::unique_ptr<CheckedRun> run_until_sure(const Setup& setup, const CheckPlan& plan, const RunWatchers& watchers) {
  auto first = std::make_unique<CheckedRun>(setup, plan, PoisonLedger(), watchers);
  first->execution.launcher.watcher = nullptr;
  if (!first->execution.ledger.has_suspects() || setup.session.memory_damaged) return first;
  const auto first_ledger = std::make_shared<PoisonLedger>(first->execution.ledger);
  // A failure stands even if the second run passes, so only then is the first kept.
  if (first->passed) first.reset();
  const MutedOutput muted;
  auto second = std::make_unique<CheckedRun>(setup, plan, PoisonLedger(Marker::second, first_ledger));
  return first && second->passed ? std::move(first) : std::move(second);
}

}  // namespace clrun
