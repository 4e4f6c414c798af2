#include "engine/workers/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "core/base/clock.hpp"
#include "core/base/interrupt.hpp"

namespace clrun {
namespace {

constexpr double patience = 0.1;

/// Whether a case is worth another try without a copy of its kernel that has ended it. `request` is then changed.
bool leave_out_copy(Request& request, const CaseOutcome& outcome) {
  const bool is_checked_copy = outcome.lost_in == KernelCopy::checked;
  if (outcome.lost_in == KernelCopy::none || (is_checked_copy && request.options.sanitize == Sanitize::all))
    return false;
  std::string& loss = is_checked_copy                         ? request.loss_of_copy
                      : outcome.lost_in == KernelCopy::traced ? request.loss_in_trace
                                                              : request.loss_in_double;
  if (!loss.empty()) return false;
  loss = fmt::format("the {} {}", is_checked_copy ? "checked copy" : "copy",
                     outcome.status == Status::timeout
                         ? "took too long"
                         : fmt::format("could not run ({})", split(outcome.message, '\n')[0]));
  return true;
}

}  // namespace

void Scheduler::fill_slots(Queue& queue) {
  for (size_t slot = 0; slot < slots(); ++slot) {
    if (only_kind && executor_.kind(slot) != *only_kind) continue;
    while (!running_[slot] && !queue.waiting.empty() && now() <= queue.closing_time) {
      Queue::Item item = std::move(queue.waiting.front());
      queue.waiting.pop_front();
      std::optional<Request> request = item.request();
      if (!request) continue;
      executor_.start(slot, *request);
      running_[slot] = Running{std::move(*request), std::move(item.take)};
    }
  }
}

void Scheduler::give_up() {
  for (size_t slot = 0; slot < slots(); ++slot) {
    if (running_[slot] && executor_.abandon(slot)) running_[slot].reset();
  }
  throw Interrupted{};
}

bool Scheduler::tell_of_progress(const Queue& queue) {
  bool is_busy = false;
  for (size_t slot = 0; slot < slots(); ++slot) {
    if (!running_[slot]) continue;
    const std::string warning = executor_.warning(slot);
    if (!warning.empty() && warned_.insert(warning).second) observer_.on_warning(warning);
    if (std::exchange(is_busy, true)) continue;
    if (queue.on_wait) queue.on_wait(executor_.activity(slot));
    if (const double seconds = executor_.building_for(slot); seconds > 0)
      observer_.on_build(executor_.activity(slot), seconds);
  }
  return is_busy;
}

void Scheduler::run(Queue& queue) {
  // A run that an error has ended leaves replies behind, which are not this one's.
  while (std::ranges::any_of(running_, &std::optional<Running>::has_value)) {
    throw_if_interrupted();
    if (const std::optional<Executor::Finished> stale = executor_.wait(patience)) running_[stale->slot].reset();
  }
  for (;;) {
    throw_if_interrupted();
    fill_slots(queue);
    if (!tell_of_progress(queue)) return queue.waiting.clear();
    if (is_outdated && is_outdated()) give_up();
    std::optional<Executor::Finished> finished = executor_.wait(patience);

    if (!finished) continue;
    std::optional<Running>& running = running_[finished->slot];
    if (leave_out_copy(running->request, finished->reply.outcome)) {
      executor_.start(finished->slot, running->request);
    } else {
      std::exchange(running, std::nullopt)->take(std::move(finished->reply));
    }
  }
}

Strings Scheduler::kinds() const {
  Strings kinds;
  for (size_t slot = 0; slot < executor_.slots(); ++slot) {
    add_once(kinds, executor_.kind(slot));
  }
  return kinds;
}

Reply Scheduler::ask(const Request& request, const Queue::Watcher& on_wait) {
  Reply answer;
  Queue queue{on_wait};
  queue.add_last({[&] { return request; }, [&](Reply reply) { answer = std::move(reply); }});
  run(queue);
  return answer;
}

}  // namespace clrun
