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
    const std::string kind = executor_.kind(slot);
    const auto may_run_here = [&](const Queue::Item& item) {
      return item.host.empty() ? !given_up_.contains(kind) : item.host == kind;
    };
    while (!running_[slot] && now() <= queue.closing_time) {
      const auto next = std::ranges::find_if(queue.waiting, may_run_here);
      if (next == queue.waiting.end()) break;
      Queue::Item item = std::move(*next);
      queue.waiting.erase(next);
      std::optional<Request> request = item.request();
      if (!request) continue;
      executor_.start(slot, *request);
      running_[slot] = Running{std::move(*request), std::move(item)};
    }
  }
}

bool Scheduler::deal_with_link_trouble(size_t slot, const Reply& reply, Queue& queue) {
  const std::string host = executor_.kind(slot);
  const bool is_unreachable = reply.link_trouble == LinkTrouble::unreachable;
  if (!is_unreachable) reached_.insert(host);
  if (reply.link_trouble == LinkTrouble::none) return false;
  if (!queue.takes_link_trouble || !reached_.contains(host)) {
    running_[slot].reset();
    throw Error(reply.outcome.status, reply.outcome.message);
  }
  // A host that is down answers quickest, and so would take all the cases that are left.
  const bool has_others = given_up_.size() - given_up_.count(host) + 1 < kinds().size();
  if (!is_unreachable || !has_others || !running_[slot]->item.host.empty()) return false;
  if (given_up_.insert(host).second) observer_.on_warning(reply.outcome.message + "\nthe other hosts take its cases");
  Running running = *std::exchange(running_[slot], std::nullopt);
  queue.add_next({[request = std::move(running.request)] { return request; }, std::move(running.item.take)});
  return true;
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
  while (std::ranges::any_of(running_, [](const auto& each) { return each.has_value(); })) {
    throw_if_interrupted();
    if (const std::optional<Executor::Finished> stale = executor_.wait(patience)) running_[stale->slot].reset();
  }
  given_up_.clear();
  for (;;) {
    throw_if_interrupted();
    fill_slots(queue);
    if (!tell_of_progress(queue)) return queue.waiting.clear();
    if (is_outdated && is_outdated()) give_up();
    std::optional<Executor::Finished> finished = executor_.wait(patience);
    if (!finished || deal_with_link_trouble(finished->slot, finished->reply, queue)) continue;
    std::optional<Running>& running = running_[finished->slot];
    if (leave_out_copy(running->request, finished->reply.outcome)) {
      executor_.start(finished->slot, running->request);
    } else {
      std::exchange(running, std::nullopt)->item.take(std::move(finished->reply));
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
