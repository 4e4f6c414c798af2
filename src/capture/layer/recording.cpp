#include "capture/layer/recording.hpp"

#include "capture/layer/events.hpp"
#include "capture/layer/gate.hpp"
#include "capture/layer/listener.hpp"

namespace clrun::layer {
namespace {

using Side = spool::LaunchFile::Side;

/// Commands that wait for each other. None of them blocks the host.
class Chain {
 public:
  Chain(cl_command_queue queue, cl_context context, std::span<const cl_event> waits, std::vector<cl_event>& events)
      : queue_(queue), context_(context), waits_(waits), events_(events) {}

  /// `command` takes a wait list, and where to put its event. One that is refused is left out.
  cl_int add(const auto& command) { return add(command, waits_); }

  /// Not every driver passes a failure on along the chain, so each command waits for `causes` itself: the launch for
  /// the program's list, and the others for that or for its gate.
  cl_int add(const auto& command, std::span<const cl_event> causes) {
    std::vector<cl_event> waits(causes.begin(), causes.end());
    if (!events_.empty()) waits.push_back(events_.back());
    cl_event event = nullptr;
    const cl_int status = command(static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data(), &event);
    is_whole_ &= status == CL_SUCCESS;
    if (status == CL_SUCCESS) events_.push_back(event);
    return status;
  }

  void copy(const LiveMemory& memory, std::span<std::byte> to) {
    const spool::Memory& record = memory.record;
    auto* const object = static_cast<cl_mem>(memory.handle);
    const bool is_image = record.dimensions > 0;
    const std::array<size_t, 3> origin{};
    const std::array<size_t, 3> region{record.width, record.height, record.depth};
    if (record.kind == spool::Memory::Kind::svm) {
      add([&](auto... order) {
        return driver.clEnqueueSVMMemcpy(queue_, CL_FALSE, to.data(), memory.handle, to.size(), order...);
      });
    } else if (!memory.host_may_read) {
      cl_mem between = driver.clCreateBuffer(context_, CL_MEM_READ_WRITE, to.size(), nullptr, nullptr);
      add([&](auto... order) {
        return is_image ? driver.clEnqueueCopyImageToBuffer(queue_, object, between, origin.data(), region.data(), 0,
                                                            order...)
                        : driver.clEnqueueCopyBuffer(queue_, object, between, 0, 0, to.size(), order...);
      });
      read_and_release(between, to.data(), to.size());
    } else if (is_image) {
      add([&](auto... order) {
        return driver.clEnqueueReadImage(queue_, object, CL_FALSE, origin.data(), region.data(), 0, 0, to.data(),
                                         order...);
      });
    } else {
      read(object, to.data(), to.size());
    }
  }

  /// Has the driver set a mark, unless a command has been left out.
  void mark(std::atomic<uint8_t>& mark) {
    uint8_t one = 1;
    if (is_whole_) read_and_release(driver.clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, 1, &one, nullptr), &mark, 1);
  }

  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// A reference to the event of the latest command, or null.
  [[nodiscard]] cl_event share_last() const {
    if (events_.empty()) return nullptr;
    driver.clRetainEvent(events_.back());
    return events_.back();
  }

 private:
  void read(cl_mem buffer, void* to, size_t size) {
    add([&](auto... order) { return driver.clEnqueueReadBuffer(queue_, buffer, CL_FALSE, 0, size, to, order...); });
  }

  void read_and_release(cl_mem buffer, void* to, size_t size) {
    read(buffer, to, size);
    if (buffer != nullptr) driver.clReleaseMemObject(buffer);
  }

  cl_command_queue queue_;
  cl_context context_;
  std::span<const cl_event> waits_;
  std::vector<cl_event>& events_;
  bool is_whole_ = true;
};

/// Of this process's launches that have not ended.
std::atomic<uint64_t> running_bytes = 0;

/// The limit is on what clrun stores, which is less than what is spooled where data is equal. So a launch waits for the
/// spool to drain, unless that may itself be waiting for the program.
bool find_room(uint64_t bytes) {
  const auto has_room = [&] { return ledger().spooled_bytes + bytes <= ledger().most_bytes; };
  const bool may_wait = !has_open_user_events() || running_bytes + bytes <= ledger().most_bytes;
  return has_room() || (may_wait && await_listener(has_room));
}

}  // namespace

Recording::Recording(const std::string& path, Description description)
    : file_(path, std::move(description.launch)), memories_(std::move(description.memories)) {
  running_bytes += spool::bytes_of(file_.launch());
}

Recording::~Recording() {
  running_bytes -= spool::bytes_of(file_.launch());
  for (cl_event event : events_) driver.clReleaseEvent(event);
}

void Recording::on_end(cl_event event, cl_int told, void* recording) {
  const std::unique_ptr<Recording> own(static_cast<Recording*>(recording));
  if (outcome_of(event, told) == CL_COMPLETE) return;
  own->file_.marks().fate = spool::LaunchFile::failed;
  // They are never released, since the driver is still busy with them.
  own->events_.clear();
}

std::unique_ptr<Recording> Recording::begin(Description description) {
  const uint64_t number = description.launch.number;
  if (spool::bytes_of(description.launch) > ledger().most_bytes) {
    description.launch.obstacle = "its buffers alone are larger than --capture-limit";
    description.launch.memories.clear();
    description.memories.clear();
  }
  const uint64_t bytes = spool::bytes_of(description.launch);
  if (!find_room(bytes)) ledger().end(spool::Ledger::backlog, number);
  if (ledger().has_ended()) return nullptr;
  ledger().spooled_bytes += bytes;
  std::unique_ptr<Recording> recording;
  or_end_capture(number, [&] {
    recording = std::make_unique<Recording>(spool_path(number, spool::launch_ending), std::move(description));
  });
  return recording;
}

cl_int Recording::enqueue(std::unique_ptr<Recording> recording, const LaunchCall& call, cl_context context,
                          cl_event& launch, cl_event& end) {
  spool::LaunchFile::Marks& marks = recording->file_.marks();
  // Only with a user event can the list be waiting for the program.
  const bool needs_gate = has_open_user_events() && std::ranges::any_of(call.waits, is_pending);
  auto gate = needs_gate ? std::make_shared<Gate>(context) : nullptr;
  Chain chain(call.queue, context, gate ? gate->as_wait_list() : call.waits, recording->events_);
  const auto copy_all = [&](Side side) {
    for (size_t i = 0; i < recording->memories_.size() && chain.is_whole(); ++i)
      chain.copy(recording->memories_[i], recording->file_.contents(i, side));
    chain.mark(marks.is_filled[side]);
  };

  copy_all(Side::before);
  const auto make_launch = [&](cl_uint count, const cl_event* waits, cl_event* event) {
    return call.enqueue({waits, count}, event);
  };
  const cl_int status = chain.add(make_launch, call.waits);
  if (status == CL_SUCCESS) launch = chain.share_last();
  copy_all(Side::after);
  if (!chain.is_whole()) marks.fate = status == CL_SUCCESS ? spool::LaunchFile::unreadable : spool::LaunchFile::refused;

  cl_event last = chain.share_last();
  if (last == nullptr) return status;
  const bool reads_host_memory =
      std::ranges::any_of(recording->memories_, [](const LiveMemory& memory) { return memory.record.parent == 0; });
  // The driver writes to the file until then.
  driver.clSetEventCallback(last, CL_COMPLETE, Recording::on_end, recording.release());
  if (gate && status == CL_SUCCESS) Gate::keep_shut(gate, call.waits);
  gate.reset();
  driver.clFlush(call.queue);
  if (status == CL_SUCCESS) {
    end = last;
    return status;
  }
  // The program knows of no command that uses its memory, and may free it.
  if (reads_host_memory && !has_open_user_events()) driver.clWaitForEvents(1, &last);
  driver.clReleaseEvent(last);
  return status;
}

}  // namespace clrun::layer
