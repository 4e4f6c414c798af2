#include "run/timeline.hpp"

#include <algorithm>

#include "base/clock.hpp"

namespace clrun {

void Timeline::begin(Work work, std::string_view subject) {
  const double time = now();
  if (current_) {
    const std::string name(words_for(*current_).name);
    StageTime* stage = find_named(stages_, name);
    (stage != nullptr ? *stage : stages_.emplace_back(StageTime{name, 0})).seconds += time - since_;
  }
  current_ = work;
  since_ = time;

  // A short --timeout is meant for kernels, and must not trip over a driver's start.
  constexpr double least_for_driver = 30;
  const double allowed = work == Work::launch ? request_.launch_timeout : request_.timeout;
  activity_.begin(work, subject, work == Work::device ? std::max(allowed, least_for_driver) : allowed);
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
