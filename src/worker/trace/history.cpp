#include "worker/trace/history.hpp"

#include <algorithm>

#include "core/platform/streams.hpp"
#include "worker/launch/execution.hpp"

namespace clrun {

void History::note(const ReadyLaunch& launch) {
  launches_.push_back({launch.signature.name, {}, {}});
  for (const TakenBuffer& taken : launch.buffers) {
    launches_.back().allocations[taken.buffer->name] = taken.buffer->allocation->number;
    if (taken.writes) launches_.back().written.emplace(taken.buffer->allocation->number, taken.is_fresh);
  }
}

std::optional<size_t> History::allocation_called(const std::string& name, size_t launch) const {
  const std::map<std::string, size_t>& all = launches_.at(launch).allocations;
  return all.contains(name) ? std::optional(all.at(name)) : std::nullopt;
}

std::vector<size_t> History::writers_of(size_t allocation, size_t end) const {
  std::vector<size_t> writers;
  for (size_t number = 0; number < end; ++number) {
    const auto found = launches_[number].written.find(allocation);
    if (found == launches_[number].written.end()) continue;
    if (found->second) writers.clear();
    writers.push_back(number);
  }
  return writers;
}

void History::replay(size_t last, const std::function<void(const ReadyLaunch&, size_t number)>& visit) const {
  struct Arrival {};
  const MutedOutput muted;
  Execution execution(setup_);
  size_t number = 0;
  execution.launcher.watcher = [&](const ReadyLaunch& launch) {
    if (launch.signature.name != kernel_of(number)) raise(Status::skipped, "another run of the case takes other steps");
    visit(launch, number);
    if (number++ == last) throw Arrival();  // NOLINT(*-exception-baseclass): no handler of errors is to see it
    return false;
  };
  try {
    StepHooks none;
    execution.run(none);
  } catch (const Arrival&) {
    return;
  }
  raise(Status::skipped, "another run of the case takes fewer steps");
}

}  // namespace clrun
