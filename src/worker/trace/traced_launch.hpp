#pragma once

#include <span>

#include "source/traced/events.hpp"
#include "worker/sanitize/copy_launch.hpp"

namespace clrun {

/// The entries of a path or a log.
class EventList {
 public:
  EventList() = default;
  explicit EventList(std::vector<ClrunEvent> entries) : entries_(std::move(entries)) {}

  /// Without the entries that hold values.
  [[nodiscard]] std::vector<const ClrunEvent*> events() const;
  [[nodiscard]] size_t place_of(const ClrunEvent& event) const { return static_cast<size_t>(&event - entries_.data()); }
  /// For a list in which no event has a value.
  [[nodiscard]] std::span<ClrunEvent> all() { return entries_; }

 private:
  std::vector<ClrunEvent> entries_;
};

/// For an event that lies in an EventList.
inline std::span<const std::byte> value_of(const ClrunEvent& event) {
  return {reinterpret_cast<const std::byte*>(&event + 1), event.kept};
}

/// What one run of a traced copy has left.
struct Recording {
  EventList path, log;
  std::vector<uint64_t> counts;  ///< See ClrunTrace.
  uint64_t missed = 0;           ///< Events for which the log had no room.
  bool is_path_full = false;
  bool is_cut_short = false;  ///< Some items were stopped, in a loop or at a barrier that not all reach.
  uint64_t work = 0;          ///< In accesses.
};

constexpr std::string_view stopped_items_text =
    "the traced copy has stopped some work-items, after 2^25 turns of loops or at a barrier that not all of a group "
    "reach";

/// The traced copy of a launch. Each run starts from what the buffers hold, and puts that back.
class TracedLaunch {
 public:
  /// If there can be no copy, an Error with Status::skipped says why. A kernel that does not see its groups, and whose
  /// job names none, gets groups of `usual_size`.
  TracedLaunch(const Setup& setup, const ReadyLaunch& launch, bool uses_cache, size_t usual_size);

  /// With no `groups`, all run. `plan` need not say where its parts lie.
  Recording run(ClrunTrace plan, const std::vector<uint64_t>& groups, const std::vector<uint32_t>& chances = {});

  [[nodiscard]] const Groups& groups() const { return copy_->groups(); }
  /// Whether some groups do the same without the others.
  [[nodiscard]] bool can_be_sampled() const { return copy_->can_be_sampled() && !kernel.copy.may_wait; }
  /// Whether the work-groups are the launch's own, and not made up for the copy.
  [[nodiscard]] bool has_true_groups() const { return kernel.copy.sees_groups || !launch.range.local.empty(); }
  [[nodiscard]] const std::map<size_t, BoundObject>& objects() const { return copy_->objects(); }
  /// Null if the event has none.
  [[nodiscard]] const BoundObject* object_of(const ClrunEvent& event) const;
  [[nodiscard]] const tree::Node& node_of(const ClrunEvent& event) const {
    return *kernel.copy.sites.at(event.site).node;
  }
  /// The most entries that a log can have on this device.
  [[nodiscard]] uint32_t largest_log() const;

  const ReadyLaunch& launch;
  const CheckedKernel& kernel;

 private:
  const Setup& setup_;
  SanitizerMemory memory_;
  std::optional<CopyLaunch> copy_;
};

/// A plan for a task, with nothing watched or shown, and no room.
ClrunTrace plan_for(ClrunTask task);

}  // namespace clrun
