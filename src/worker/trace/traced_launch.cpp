#include "worker/trace/traced_launch.hpp"

#include <algorithm>
#include <cstring>

#include "core/data/cells.hpp"
#include "worker/sanitize/local_size.hpp"

namespace clrun {
namespace {

constexpr size_t entries_for(size_t value_bytes) {
  return 1 + (value_bytes + sizeof(ClrunEvent) - 1) / sizeof(ClrunEvent);
}

/// What keeps a kernel from having a copy is no fault of the job.
template <class Action>
decltype(auto) skipping_if_refused(const ReadyLaunch& launch, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.status() != Status::invalid) throw;
    raise(Status::skipped, "clrun cannot look inside {}: {}", launch.signature.name, error.what());
  }
}

EventList read_events(Memory& memory, uint64_t at, uint32_t used, uint32_t room) {
  // The last event that has found room may reach beyond it.
  std::vector<ClrunEvent> entries(std::min<size_t>(used, room + entries_for(clrun_most_kept)));
  const size_t bytes = entries.size() * sizeof(ClrunEvent);
  if (bytes == 0) return {};
  const Memory::Window window = memory.read(at, bytes);
  std::memcpy(entries.data(), window.data.get() + (at - window.first), bytes);
  size_t end = 0;
  while (end < std::min(used, room)) end += entries_for(entries[end].kept);
  entries.resize(end);
  return EventList(std::move(entries));
}

}  // namespace

std::vector<const ClrunEvent*> EventList::events() const {
  std::vector<const ClrunEvent*> all;
  for (size_t at = 0; at < entries_.size(); at += entries_for(entries_[at].kept)) all.push_back(&entries_[at]);
  return all;
}

ClrunTrace plan_for(ClrunTask task) {
  ClrunTrace plan{};
  plan.task = task;
  plan.shown = clrun_no_object;
  return plan;
}

TracedLaunch::TracedLaunch(const Setup& setup, const ReadyLaunch& ready, bool uses_cache, size_t usual_size)
    : launch(ready),
      kernel(skipping_if_refused(ready,
                                 [&]() -> const CheckedKernel& {
                                   setup.timeline.begin(Work::sanitize, ready.signature.name);
                                   return ready.program.checked_kernel(
                                       ready.signature.name, {.is_bounds_only = true, .traces = true}, uses_cache);
                                 })),
      setup_(setup) {
  const Groups groups = groups_for_copy(launch, has_true_groups(), usual_size, setup.session);
  skipping_if_refused(launch, [&] { copy_.emplace(setup, launch, kernel, groups, memory_); });
}

const BoundObject* TracedLaunch::object_of(const ClrunEvent& event) const {
  const auto found = objects().find(event.object);
  return found == objects().end() ? nullptr : &found->second;
}

uint32_t TracedLaunch::largest_log() const {
  constexpr uint64_t most_bytes = 192 << 20;
  const DeviceInfo& device = setup_.session.device.info();
  return static_cast<uint32_t>(std::min({most_bytes, device.memory / 8, device.largest_buffer / 2}) /
                               sizeof(ClrunEvent));
}

Recording TracedLaunch::run(ClrunTrace plan, const std::vector<uint64_t>& groups,
                            const std::vector<uint32_t>& chances) {
  const auto after = [](uint64_t at, uint64_t bytes) { return (at + bytes + 127) / 128 * 128; };
  const auto bytes_for = [](uint32_t room) { return (room + entries_for(clrun_most_kept)) * sizeof(ClrunEvent); };
  plan.counters = static_cast<uint32_t>(2 * kernel.copy.sites.size());
  plan.counts_at = after(0, sizeof plan);
  plan.chances_at = after(plan.counts_at, sizeof(uint64_t) * clrun_stripes * plan.counters);
  plan.path_at = after(plan.chances_at, sizeof(uint32_t) * plan.counters);
  plan.log_at = after(plan.path_at, bytes_for(plan.path_room));
  std::vector<std::byte> start(plan.path_at);
  std::memcpy(start.data(), &plan, sizeof plan);
  std::ranges::copy(std::as_bytes(std::span(chances)), &start[plan.chances_at]);

  const std::unique_ptr<Memory> memory =
      allocate(setup_.session.device, Layout(Type(Scalar::u8), {plan.log_at + bytes_for(plan.log_room)}), {}, false);
  memory->write([&](std::byte* to, size_t first, size_t count) {
    if (first < start.size()) std::memcpy(to, &start[first], std::min(count, start.size() - first));
  });
  const CopyLaunch::Run run = skipping_if_refused(launch, [&] { return copy_->run_traced(groups, *memory); });
  std::memcpy(start.data(), memory->read(0, start.size()).data.get(), start.size());
  std::memcpy(&plan, start.data(), sizeof plan);

  Recording recording{.path = read_events(*memory, plan.path_at, plan.path_used, plan.path_room),
                      .log = read_events(*memory, plan.log_at, plan.log_used, plan.log_room),
                      .counts = std::vector<uint64_t>(plan.counters),
                      .missed = plan.missed,
                      .is_path_full = plan.path_room > 0 && plan.path_used >= plan.path_room,
                      .is_cut_short = run.stopped_items > 0 || run.has_parted,
                      .work = run.work};
  for (size_t i = 0; i < size_t{clrun_stripes} * plan.counters; ++i)
    recording.counts[i % plan.counters] +=
        static_cast<uint64_t>(load_cell(Scalar::u64, &start[plan.counts_at + sizeof(uint64_t) * i]));
  return recording;
}

}  // namespace clrun
