#include "engine/workers/local_executor.hpp"

#include <system_error>

#include "core/base/clock.hpp"
#include "core/platform/signals.hpp"
#include "core/protocol/worker_link.hpp"

namespace clrun {

LocalExecutor::~LocalExecutor() {
  const double deadline = now() + (interrupting_signal() == 0 ? WorkerProcess::seconds_for_chores : 0);
  for (const Slot& slot : slots_) {
    if (slot.worker && interrupting_signal() == 0) slot.worker->start_chores();
  }
  for (const Slot& slot : slots_) {
    if (slot.worker) slot.worker->dismiss(deadline);
  }
}

void LocalExecutor::start(size_t slot, const Request& request) {
  Slot& own = slots_[slot];
  invariant(!own.busy, "a slot has one request at a time");
  own.busy = true;
  try {
    const WorkerCommand command =
        worker_command(request, hosts_.empty() ? Strings{std::string(worker_argument)}
                                               : Strings{std::string(deputy_argument), kind(slot)});
    if (!own.worker || own.worker->command() != command || own.worker->is_gone())
      own.worker = std::make_unique<WorkerProcess>(command, caller_);
    own.worker->send(request);
  } catch (const std::system_error& error) {
    CaseOutcome& result = own.refusal.emplace().outcome;
    result.status = Status::error;
    result.message = error.what();
    if (request.wanted.view.window)
      result.message +=
          "\nthe window needs a clrun that was built with GLFW (libglfw3-dev); --record FOLDER needs none";
  }
}

std::optional<Executor::Finished> LocalExecutor::wait(double seconds) {
  std::vector<const Descriptor*> watched;
  for (const Slot& slot : slots_) {
    if (slot.refusal) seconds = 0;
    if (slot.busy && !slot.refusal) std::ranges::copy(slot.worker->descriptors(), std::back_inserter(watched));
  }
  await_readable(watched, seconds);
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    Slot& own = slots_[slot];
    if (!own.busy) continue;
    std::optional<Reply> reply = own.refusal ? std::exchange(own.refusal, std::nullopt) : own.worker->collect();
    if (!reply) continue;
    own.busy = false;
    if (reply->replace_worker) own.worker.reset();
    return Finished{slot, std::move(*reply)};
  }
  return std::nullopt;
}

bool LocalExecutor::abandon(size_t slot) {
  slots_[slot] = {};
  return true;
}

std::string LocalExecutor::warning(size_t slot) const {
  return slots_[slot].worker ? slots_[slot].worker->activity().warning.get() : "";
}

double LocalExecutor::building_for(size_t slot) const {
  if (!slots_[slot].worker) return 0;
  const Activity& activity = slots_[slot].worker->activity();
  return activity.work == Work::build ? now() - activity.since : 0;
}

std::string LocalExecutor::activity(size_t slot) const {
  return slots_[slot].worker ? slots_[slot].worker->activity().text() : "";
}

}  // namespace clrun
