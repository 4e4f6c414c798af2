#include "engine/workers/worker_process.hpp"

#include <cstdio>

#include "core/base/clock.hpp"
#include "core/platform/pages.hpp"
#include "core/platform/streams.hpp"
#include "core/protocol/channel.hpp"
#include "core/protocol/encoding.hpp"

namespace clrun {
namespace {

constexpr size_t most_captured = size_t{64} << 10;
/// Until the worker sets its own deadline.
constexpr double seconds_to_start = 60;

std::string likely_cause(Ending::Kind ending, Work work) {
  if (ending == Ending::Kind::killed) return "the system probably ran out of memory";
  if (ending == Ending::Kind::dismissed) return "another process told the worker to end";
  if (work == Work::check)
    return "an earlier kernel may have damaged memory, or the driver is at fault; try --sanitize or --check-on host";
  if (work != Work::launch)
    return "an earlier kernel may have damaged memory, or the driver is at fault; try --sanitize";
  if (ending == Ending::Kind::bad_address)
    return "usual causes: an index out of range, a barrier that not every work-item reaches, a very large private "
           "array; --sanitize finds where";
  return "usual causes: a write outside a buffer or local memory, or a fault in the driver's compiler; try --sanitize";
}

}  // namespace

WorkerProcess::WorkerProcess(WorkerCommand command) : command_(std::move(command)) {
  Ends channel = open_socket();
  Ends output = open_pipe();
  Ends errors = open_pipe();
  const Descriptor shared = memory_file();
  activity_ = map_activity(shared);
  process_.emplace(command_.words, command_.environment,
                   std::map<int, int>{{static_cast<int>(Stream::output), output.far.get()},
                                      {static_cast<int>(Stream::errors), errors.far.get()},
                                      {channel_descriptor, channel.far.get()},
                                      {activity_descriptor, shared.get()}},
                   Surroundings{.folder = "", .variables = {scratch_.variable()}});
  output_.is_echoed = errors_.is_echoed = command_.prints_to_stderr;
  channel_ = std::move(channel.near);
  output_.pipe = std::move(output.near);
  errors_.pipe = std::move(errors.near);
}

void WorkerProcess::send(const Request& request) {
  output_.text.clear();
  errors_.text.clear();
  activity_->fault.set("");
  activity_->has_warning = activity_->for_reference = false;
  running_timeout_ = request.running_timeout < request.launch_timeout ? request.running_timeout : 0;
  activity_->begin(Work::start, "", seconds_to_start);
  // A worker that is gone shows as such when its reply is collected.
  send_message(channel_, pack(request));
}

void WorkerProcess::dismiss() {
  if (activity_->holds_gpu && init_collects_orphans()) return process_->leave_to_init();
  process_->kill();
}

void WorkerProcess::Capture::drain() {
  std::array<char, 1 << 16> room;  // NOLINT(*-member-init): reading fills it
  // A kernel may print for ever, so this stops at some point to let the deadline be seen.
  for (int pieces = 0; pieces < 16; ++pieces) {
    const std::string_view piece = read_waiting(pipe, room);
    if (piece.empty()) return;
    if (is_echoed) (void)std::fputs(printable(piece).c_str(), stderr);
    if (is_echoed || text.size() >= most_captured) continue;
    text.append(piece);
    if (text.size() >= most_captured) text.replace(most_captured, std::string::npos, "\n(the rest is left out)\n");
  }
}

std::optional<Reply> WorkerProcess::collect(bool channel_is_ready) {
  const std::optional<std::string> message = channel_is_ready ? receive_message(channel_) : std::nullopt;
  output_.drain();
  errors_.drain();
  const double deadline = activity_->deadline;
  if (!channel_is_ready && (deadline == 0 || now() < deadline)) return std::nullopt;
  Reply reply = message ? unpack<Reply>(*message) : reply_for_loss(!channel_is_ready);
  reply.result.output = output_.text;
  // Logs and last words quote what the user's code has printed.
  reply.result.message = printable(reply.result.message);
  for (Finding& finding : reply.result.findings) finding.text = printable(finding.text);
  for (std::string& warning : reply.result.warnings) warning = printable(warning);
  return reply;
}

Reply WorkerProcess::reply_for_loss(bool late) {
  const Ending ending = process_->stop();
  const std::string doing = activity_->text();
  const bool was_cut_short =
      late && activity_->work == Work::launch && !activity_->for_reference && activity_->allowed == running_timeout_;
  // PoCL links each kernel with the system's linker as late as its first launch, and aborts if that fails.
  const bool could_not_link = !late && errors_.text.find("Final linking of kernel") != std::string::npos;
  Strings lines;
  if (could_not_link) {
    lines = {"the driver could not link the program, so the kernel never ran",
             "PoCL needs the system's linker, ld, on the PATH (Debian's binutils), and room in its cache folder"};
  } else if (late) {
    lines = {fmt::format("timed out after {} while {}: {}", seconds_text(activity_->allowed), doing,
                         words_for(activity_->work).if_late),
             activity_->work == Work::check ? warning() : "",
             was_cut_short ? "that is many times as long as it should take" : "--timeout sets the limit"};
  } else if (ending.kind == Ending::Kind::exit) {
    lines = {fmt::format("the worker ended with {} while {}", ending.cause, doing)};
  } else {
    lines = {fmt::format("crashed with {} while {}", ending.cause, doing), activity_->fault.get(),
             likely_cause(ending.kind, activity_->work)};
  }
  if (!late) lines.push_back(last_words_of(errors_.text));
  std::erase(lines, "");

  Reply reply;
  reply.replace_worker = true;
  reply.was_killed = !late && (ending.kind == Ending::Kind::killed || ending.kind == Ending::Kind::dismissed);
  reply.was_lost_between_launches = !late && activity_->work != Work::launch;
  reply.was_cut_short = was_cut_short;
  reply.result.status = late ? Status::timeout : could_not_link ? Status::error : Status::crashed;
  reply.result.device = activity_->device.get();
  reply.result.message = join(lines, "\n");
  return reply;
}

}  // namespace clrun
