#include "run/timeline.hpp"

#include <algorithm>

#include "base/clock.hpp"

namespace clrun {
namespace {

struct WorkRow {
  std::string_view stage;
  std::string_view doing;
  std::string_view if_late;
};

// In the order of Work.
constexpr std::array<WorkRow, 7> works{{
    {"device", "opening the device", "the driver does not answer"},
    {"build", "building", "the compiler is stuck or slow"},
    {"data", "preparing", "the initialiser is too slow"},
    {"launch", "running the kernel", "it may loop for ever, or wait at a barrier that not every work-item reaches"},
    {"check", "checking", "the reference is too slow; try a smaller size or a cheaper check"},
    {"save", "saving", "the disk is too slow"},
    {"wait", "waiting", ""},
}};

/// A short --timeout is meant for kernels, and must not trip over a driver's start.
constexpr double least_for_driver = 30;

}  // namespace

void Timeline::begin(Work work, std::string_view subject) {
  const WorkRow& row = works.at(static_cast<size_t>(work));
  const double time = now();
  if (!current_.empty()) {
    StageTime* stage = find_named(stages_, current_);
    (stage != nullptr ? *stage : stages_.emplace_back(StageTime{std::string(current_), 0})).seconds += time - since_;
  }
  current_ = row.stage;
  since_ = time;

  double allowed = work == Work::launch ? request_.launch_timeout : request_.timeout;
  if (work == Work::device) allowed = std::max(allowed, least_for_driver);
  activity_.deadline = work == Work::wait ? 0 : time + allowed;
  activity_.allowed = allowed;
  activity_.doing.set(subject.empty() ? std::string(row.doing) : fmt::format("{} {}", row.doing, subject));
  activity_.if_late.set(row.if_late);
}

double Timeline::spent(Work work) const {
  const StageTime* stage = find_named(stages_, works.at(static_cast<size_t>(work)).stage);
  return stage == nullptr ? 0 : stage->seconds;
}

std::vector<StageTime> Timeline::finish() {
  begin(Work::wait);
  return stages_;
}

}  // namespace clrun
