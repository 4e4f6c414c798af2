#include "capture/layer/launches.hpp"

#include <algorithm>

#include "capture/layer/events.hpp"
#include "capture/layer/listener.hpp"
#include "capture/layer/recording.hpp"
#include "capture/layer/timing.hpp"
#include "capture/layer/watching.hpp"

namespace clrun::layer {
namespace {

/// A launch in the ledger.
class Entry {
 public:
  Entry(const std::string& name, uint64_t digest_of_program)
      : number(ledger().launches++), key(joined(digest_of_program, std::hash<std::string>()(name))) {
    spool::KernelTally* own = spool::row_for(ledger().kernels, key);
    kernel_ = own != nullptr ? own : &ledger().other_kernels;
    earlier_ = kernel_->launches++;
    timer = timer_for(*kernel_, earlier_);
    if (earlier_ > 0 || own == nullptr) return;
    own->first_launch = number;
    name.copy(own->name.data(), own->name.size() - 1);
  }

  /// Decides whether it is recorded. `facts` may be null.
  bool is_recorded(const LaunchCall& call, const KernelFacts* facts) {
    spool::Ledger& all = ledger();
    const bool is_named = facts != nullptr ? facts->is_wanted : all.patterns[0] == '\0';
    if (!is_named || number < all.first_wanted || number >= all.end_of_wanted) return leave_out(all.unwanted);
    const bool is_seen = is_watched(*kernel_, earlier_, call, facts);
    kernel_->unseen_last = is_seen ? 0 : number;
    if (!is_seen) return leave_out(all.unwatched);
    return !all.has_ended() || leave_out(all.too_late);
  }

  void note_recording(const spool::Launch& launch) const { note_cost(*kernel_, launch); }

  /// Returns false.
  bool leave_out(spool::Counter& reason) {
    ++*(reason_ = &reason);
    return false;
  }

  /// For one that the driver has refused. Only its number stays taken.
  void withdraw() const {
    --kernel_->launches;

    if (reason_ != nullptr) --*reason_;
  }

  const uint64_t number;
  const uint64_t key;
  Timer timer;

 private:
  spool::KernelTally* kernel_;
  uint64_t earlier_;
  spool::Counter* reason_ = nullptr;
};

std::unique_ptr<Recording> begin_recording(Entry& entry, const std::function<Description()>& make_description) {
  std::unique_ptr<Recording> recording;
  or_end_capture(entry.number, [&] {
    Description description = make_description();
    description.launch.number = entry.number;
    description.launch.kernel_key = entry.key | 1U;
    entry.note_recording(description.launch);
    recording = Recording::begin(std::move(description));
  });
  if (!recording) entry.leave_out(ledger().too_late);
  return recording;
}

Description only_an_obstacle(std::string kernel, std::string obstacle) {
  Description description;
  description.launch.kernel = std::move(kernel);
  description.launch.obstacle = std::move(obstacle);
  return description;
}

/// Lists a launch that has been made, and of which nothing more is known.
void note_unknown(const std::string& kernel, const std::string& obstacle) {
  Entry entry(kernel, 0);
  if (entry.is_recorded({}, nullptr)) begin_recording(entry, [&] { return only_an_obstacle(kernel, obstacle); });
}

cl_int launch(const LaunchCall& call, cl_event* event) {
  const std::shared_ptr<KernelFacts> kernel = facts_of(call.kernel);
  const std::shared_ptr<QueueFacts> queue = facts_of(call.queue);
  if (!kernel || !queue) {
    const cl_int status = call.enqueue(call.waits, event);
    if (status == CL_SUCCESS)
      note_unknown(kernel ? kernel->name : "unknown", "its kernel or its queue was made through an extension");
    return status;
  }

  Entry entry(kernel->name, kernel->program->build_for(queue->device).digest);
  const bool is_first_of_program = kernel->program->take_first_launch();
  const bool is_recorded = entry.is_recorded(call, kernel.get());
  // A command that waits for such an event runs, fails or hangs, as the driver has it. So none may be added.
  const bool follows_failure = is_recorded && std::ranges::any_of(call.waits, has_failed);
  std::unique_ptr<Recording> recording;
  if (is_recorded && !follows_failure) {
    recording = begin_recording(entry, [&] {
      Description description = describe(call, *kernel, *queue);
      description.launch.is_first_of_program = is_first_of_program;
      return description;
    });
  }

  for (const GivenArgument& argument : kernel->arguments) {
    if (void* const handle = argument.as_handle()) note_use(handle);
  }

  cl_event own = nullptr;
  cl_event end = nullptr;
  std::unique_lock lock(*queue->launching);
  const cl_int status =
      recording ? Recording::enqueue(std::move(recording), call, queue->context, own, end)
                : call.enqueue(call.waits, event != nullptr || entry.timer.times != nullptr ? &own : nullptr);
  lock.unlock();
  if (status != CL_SUCCESS) {
    entry.withdraw();
    return status;
  }

  if (follows_failure)
    begin_recording(entry, [&] { return only_an_obstacle(kernel->name, "it waits for an event that has failed"); });
  if (entry.timer.times != nullptr) add_time_of(own, entry.timer);
  if (event != nullptr) {
    if (end != nullptr) let_stand_in(end, own);
    *event = end != nullptr ? end : own;
    return status;
  }
  for (cl_event unasked : {own, end}) {
    if (unasked != nullptr) driver.clReleaseEvent(unasked);
  }
  return status;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
                     cl_event* event) {
  // Such a call is a mistake, or launches nothing.
  if (dimensions < 1 || dimensions > 3 || global == nullptr || std::count(global, global + dimensions, 0) > 0 ||
      (waits == nullptr) != (wait_count == 0))
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
  const auto range = [&](const size_t* extents) { return std::span(extents, extents != nullptr ? dimensions : 0); };
  return launch({queue, kernel, range(offset), range(global), range(local), {waits, wait_count}}, event);
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                    cl_event* event) {
  constexpr size_t one = 1;
  return enqueue_range(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

template <class... Arguments>
cl_int enqueue_native(Arguments... arguments) {
  const cl_int status = driver.clEnqueueNativeKernel(arguments...);
  if (status == CL_SUCCESS) note_unknown("native", "it is a function of the host program");
  return status;
}

}  // namespace

void watch_launches(cl_icd_dispatch& calls) {
  calls.clEnqueueNDRangeKernel = enqueue_range;
  calls.clEnqueueTask = enqueue_task;
  calls.clEnqueueNativeKernel = enqueue_native;
}

}  // namespace clrun::layer
