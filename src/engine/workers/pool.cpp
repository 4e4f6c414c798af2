#include "engine/workers/pool.hpp"

#include <algorithm>
#include <utility>

#include "core/base/interrupt.hpp"

namespace clrun {
namespace {

constexpr double patience = 0.1;

/// Whether a sanitized case is worth another try, for which `request` is then changed.
bool leave_out_plug_in(Request& request, const Result& result) {
  // The one for uninitialised values also crashes, which a kernel itself cannot do there.
  const std::string plug_in = result.status == Status::crashed ? plug_ins::uninitialised : result.plug_in_that_gave_up;
  if (plug_in.empty() || contains(request.settings.plug_ins_left_out, plug_in)) return false;
  request.settings.plug_ins_left_out.push_back(plug_in);
  return true;
}

}  // namespace

void Pool::run(const Source& next, const Sink& take, const Watcher& on_wait) {
  // A run that an error has ended leaves replies behind, which are not this one's.
  while (std::ranges::any_of(numbers_, &std::optional<size_t>::has_value)) {
    throw_if_interrupted();
    if (const std::optional<Executor::Finished> stale = executor_.wait(patience)) numbers_[stale->slot].reset();
  }
  size_t started = 0;
  std::vector<std::optional<Request>> sanitized(numbers_.size());
  for (;;) {
    throw_if_interrupted();
    for (size_t slot = 0; slot < numbers_.size(); ++slot) {
      if (numbers_[slot] || (only_kind && executor_.kind(slot) != *only_kind)) continue;
      const std::optional<Request> request = next();
      if (!request) break;
      executor_.start(slot, *request);
      numbers_[slot] = started++;
      sanitized[slot] = request->settings.sanitize ? request : std::nullopt;
    }
    const auto busy = std::ranges::find_if(numbers_, &std::optional<size_t>::has_value);
    if (busy == numbers_.end()) return;
    for (size_t slot = 0; on_warning && slot < numbers_.size(); ++slot) {
      const std::string warning = numbers_[slot] ? executor_.warning(slot) : "";
      if (!warning.empty() && warned_.insert(warning).second) on_warning(warning);
    }
    const auto watched = static_cast<size_t>(busy - numbers_.begin());
    if (on_wait) on_wait(executor_.activity(watched));
    if (const double seconds = executor_.building_for(watched); on_build && seconds > 0)
      on_build(executor_.activity(watched), seconds);
    std::optional<Executor::Finished> finished = executor_.wait(patience);
    if (!finished) continue;
    if (std::optional<Request>& again = sanitized[finished->slot];
        again && leave_out_plug_in(*again, finished->reply.result)) {
      executor_.start(finished->slot, *again);
    } else {
      take(*std::exchange(numbers_[finished->slot], std::nullopt), std::move(finished->reply));
    }
  }
}

Strings Pool::kinds() const {
  Strings kinds;
  for (size_t slot = 0; slot < executor_.slots(); ++slot) {
    add_once(kinds, executor_.kind(slot));
  }
  return kinds;
}

Reply Pool::ask(const Request& request) {
  std::optional<Request> pending = request;
  Reply answer;
  run([&] { return std::exchange(pending, std::nullopt); },
      [&](size_t /*number*/, Reply reply) { answer = std::move(reply); });
  return answer;
}

}  // namespace clrun
