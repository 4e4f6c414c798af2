#include "capture/layer/timing.hpp"

#include <deque>
#include <mutex>
#include <thread>

namespace clrun::layer {
namespace {

void take_time(cl_event event, cl_int status, spool::Times& times) {
  const auto ask = [&](cl_profiling_info moment) {
    return value_from<cl_ulong>(driver.clGetEventProfilingInfo, event, moment);
  };
  const cl_ulong start = ask(CL_PROFILING_COMMAND_START);
  const cl_ulong end = ask(CL_PROFILING_COMMAND_END);
  if (status != CL_COMPLETE || end < start) return;
  times.nanoseconds += end - start;
  ++times.launches;
}

/// Launches that are looked at again later. A steady stream of callbacks would slow every launch on NVIDIA.
class Samples {
 public:
  void add(cl_event event, spool::Times& times) {
    constexpr size_t most = 64;
    take_finished();
    const std::scoped_lock lock(mutex_);
    if (waiting_.size() == most) return;
    driver.clRetainEvent(event);
    waiting_.emplace_back(event, &times);
  }

  void take_finished() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    for (; lock && !waiting_.empty(); waiting_.pop_front()) {
      const auto [event, times] = waiting_.front();
      const cl_int status = status_of(event);
      if (status > CL_COMPLETE) return;
      take_time(event, status, *times);
      driver.clReleaseEvent(event);
    }
  }

 private:
  std::mutex mutex_;
  std::deque<std::pair<cl_event, spool::Times*>> waiting_;
};

Samples& samples() {
  static auto* const all = new Samples;
  return *all;
}

std::atomic<int64_t> awaited_times = 0;

/// A driver may tell the program that a command has ended before it tells a callback.
void await_last_times() {
  for (int turns = 0; awaited_times > 0 && turns < 50; ++turns)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

Timer timer_for(spool::KernelTally& kernel, uint64_t earlier) {
  if (earlier < spool::KernelTally::always_timed) return {&kernel.early, false};
  // One in 32, picked by the golden ratio, so that no period of the program's is favoured.
  return {earlier * 0x9E3779B97F4A7C15U >> 59U == 0 ? &kernel.later : nullptr, true};
}

void add_time_of(cl_event event, const Timer& timer) {
  if (timer.is_sample) return samples().add(event, *timer.times);
  [[maybe_unused]] static const int is_registered = std::atexit(await_last_times);
  const auto on_end = [](cl_event own, cl_int told, void* times) {
    take_time(own, outcome_of(own, told), *static_cast<spool::Times*>(times));
    --awaited_times;
  };
  ++awaited_times;
  if (driver.clSetEventCallback(event, CL_COMPLETE, on_end, timer.times) != CL_SUCCESS) --awaited_times;
}

void watch_times(cl_icd_dispatch& calls) {
  calls.clFinish = [](cl_command_queue queue) {
    const cl_int status = driver.clFinish(queue);
    samples().take_finished();
    return status;
  };
}

}  // namespace clrun::layer
