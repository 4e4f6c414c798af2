#include "worker/parent/timeline.hpp"

#include <algorithm>

#include "core/base/clock.hpp"

namespace clrun {

void Timeline::begin(Work work, std::string_view subject) {
  const double time = now();
  if (current_) {
    const std::string name(words_for(*current_).name);
    StageTime* stage = find_named(stages_, name);
    (stage != nullptr ? *stage : stages_.emplace_back(StageTime{name, 0})).seconds += time - since_;
  }
  current_ = work != Work::wait ? activity_.aside.value_or(work) : work;
  since_ = time;

  // A short --timeout is meant for kernels, and must not trip over a driver's start.
  constexpr double least_for_driver = 30;
  // A reference's process has the timeout itself, and then needs a moment to tell where it was.
  constexpr double time_for_last_words = 5;
  double allowed = work == Work::launch ? timeouts_.launch : timeouts_.step;
  if (work == Work::device) allowed = std::max(allowed, least_for_driver);
  // Nor over a copy.
  if (work == Work::sanitize || activity_.aside == Work::widen) allowed = std::max(allowed, Timeouts().step);
  activity_.begin(work, subject, allowed + (work == Work::reference ? time_for_last_words : 0));
  parent_.tell(activity_);
}

void Timeline::allow(double seconds) {
  activity_.begin(activity_.work, activity_.subject.get(), seconds);
  parent_.tell(activity_);
}

void Timeline::note_compiling() {
  activity_.is_compiling = true;
  parent_.tell(activity_);
}

void Timeline::note_copy_building(bool is_building) {
  activity_.builds_copy = is_building;
  parent_.tell(activity_);
}

void Timeline::note_device(const DeviceInfo& device) {
  activity_.device.set(device.name);
  activity_.holds_gpu = !device.is_cpu();
  parent_.tell(activity_);
}

void Timeline::warn(std::string_view text) {
  if (activity_.warning.get().empty()) activity_.warning.set(text);
  parent_.tell(activity_);
}

void Timeline::note_fault(std::string_view text) {
  activity_.fault.set(text);
  parent_.tell(activity_);
}

Timeline::Aside::Aside(Timeline& timeline, std::string_view subject, Work kind)
    : timeline_(timeline), outer_(timeline.activity_.aside) {
  if (outer_ != Work::widen) timeline.activity_.aside = kind;
  timeline.begin(kind, subject);
}

Timeline::Aside::~Aside() {
  timeline_.activity_.aside = outer_;
  timeline_.begin(Work::check);
}

double Timeline::spent(Work work) const {
  const StageTime* stage = find_named(stages_, words_for(work).name);
  return stage == nullptr ? 0 : stage->seconds;
}

std::vector<StageTime> Timeline::finish() {
  begin(Work::wait);
  return stages_;
}

}  // namespace clrun
