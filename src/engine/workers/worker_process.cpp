#include "engine/workers/worker_process.hpp"

#include <cstdio>

#include "core/base/clock.hpp"
#include "core/base/environment.hpp"
#include "core/base/files.hpp"
#include "core/platform/channel.hpp"
#include "core/platform/streams.hpp"
#include "core/protocol/printable.hpp"
#include "core/protocol/wire.hpp"

namespace clrun {
namespace {

constexpr size_t most_captured = size_t{64} << 10;
/// Until the worker sets its own deadline.
constexpr double seconds_to_start = 60;

std::string likely_cause(Ending::Kind ending, Work work) {
  if (ending == Ending::Kind::killed) return "the system probably ran out of memory";
  if (ending == Ending::Kind::dismissed) return "another process told the worker to end";
  if (work == Work::sanitize) return "that is a fault of clrun or of the driver; --no-sanitize runs the kernel alone";
  if (work == Work::check)
    return "an earlier kernel may have damaged memory, or the driver is at fault; try --sanitize or --check-on host";
  if (work != Work::launch)
    return "an earlier kernel may have damaged memory, or the driver is at fault; try --sanitize";
  if (ending == Ending::Kind::bad_address)
    return "usual causes: an index out of range, a barrier that not every work-item reaches, a very large private "
           "array; --sanitize checks every work-item";
  return "usual causes: a write outside a buffer or local memory, or a fault in the driver's compiler; try --sanitize";
}

}  // namespace

WorkerCommand worker_command(const Request& request, const Strings& arguments) {
  // Only the program that opens windows links OpenGL, and only clrun-mpi links MPI.
  const std::string own = own_path();
  const std::string plain = own.ends_with("/clrun-mpi") ? beside_program("clrun") : own;
  WorkerCommand command{{request.wanted.view.window ? beside_program("clrun-view") : plain},
                        // Threads that spin while they wait would take the cores from a CPU device's own.
                        {"OMP_WAIT_POLICY=passive"}};
  append(command.words, arguments);
  // NVIDIA tells of registers in the build log, and its own cache does not keep that as clrun's does.
  const bool wants_log = request.wanted.bench.enabled && !request.origin.keeps_programs();
  if ((!request.uses_cache || wants_log) && arguments[0] != deputy_argument)
    command.environment.emplace_back("CUDA_CACHE_DISABLE=1");
  command.prints_to_stderr = !request.wanted.view.buffer.empty();
  command.environment = unless_set(command.environment);
  return command;
}

WorkerProcess::WorkerProcess(WorkerCommand command, Caller* caller) : command_(std::move(command)), disk_(caller) {
  Ends channel = open_channel();
  Ends output = open_pipe();
  Ends errors = open_pipe();
  Strings variables = command_.environment;
  variables.push_back(scratch_.variable());
  static_assert(channel_handle == 0 && activity_handle == 1);
  process_.emplace(command_.words, ProcessSetup{.folder = command_.folder,
                                                .variables = variables,
                                                .output = &output.given,
                                                .errors = &errors.given,
                                                .handles = {&channel.given, &activity_file_}});
  output_.is_echoed = errors_.is_echoed = command_.prints_to_stderr;
  channel_ = std::move(channel.kept);
  output_.pipe = std::move(output.kept);
  errors_.pipe = std::move(errors.kept);
}

void WorkerProcess::send(const Request& request) {
  output_.text.clear();
  errors_.text.clear();
  activity_.fault = activity_.warning = {};
  activity_.aside.reset();
  activity_.builds_copy = has_chores_ = false;
  forewarning_ = {};
  running_timeout_ = request.timeouts.running < request.timeouts.launch ? request.timeouts.running : 0;
  activity_.begin(Work::start, "", seconds_to_start);
  write_activity(activity_file_, activity_);
  // A worker that is gone shows as such when its reply is collected.
  send_message(channel_, pack(request));
}

void WorkerProcess::pass_on(std::string_view message) { send_message(channel_, message); }

void WorkerProcess::start_chores() {
  if (has_chores_) channel_ = Descriptor();
}

void WorkerProcess::dismiss(double deadline) {
  if (has_chores_) process_->wait(std::max(deadline - now(), 0.0));
  if (activity_.holds_gpu && init_collects_orphans()) return process_->leave_to_init();
  process_->kill();
}

void WorkerProcess::Capture::drain() {
  std::array<char, 1 << 16> room;  // NOLINT(*-member-init): reading fills it
  // A kernel may print for ever, so this stops at some point to let the deadline be seen.
  for (int pieces = 0; pieces < 16; ++pieces) {
    const std::string_view printed = read_waiting(pipe, room);
    if (printed.empty()) return;
    const std::string piece = without_muted(printed, is_muted);
    if (is_echoed) write_to(Stream::errors, printable(piece));
    if (is_echoed || text.size() >= most_captured) continue;
    text.append(piece);
    if (text.size() >= most_captured) text.replace(most_captured, std::string::npos, "\n(the rest is left out)\n");
  }
}

std::optional<Reply> WorkerProcess::collect() {
  const bool has_news = await_readable({&channel_}, 0);
  const std::optional<Message> message = has_news ? receive_message(channel_) : std::nullopt;
  output_.drain();
  errors_.drain();
  activity_ = read_activity(activity_file_);
  if (message && message->bytes.starts_with(disk_call_mark)) {
    disk_.answer(unpack<DiskCall>(message->bytes.substr(1)), channel_);
    served_at_ = now();
    return std::nullopt;
  }
  if (message && message->bytes.starts_with(errand_mark)) {
    on_errand(message->bytes);
    return std::nullopt;
  }
  if (message && message->bytes.starts_with(forewarning_mark)) {
    forewarning_ = unpack<Forewarning>(message->bytes.substr(1));
    return std::nullopt;
  }
  if (has_news) return finish(message ? unpack<Reply>(message->bytes.substr(1)) : reply_for_loss(false));
  const bool is_late = activity_.deadline != 0 && now() > std::max(activity_.deadline, served_at_ + activity_.allowed);
  return is_late ? std::optional(finish(reply_for_loss(true))) : std::nullopt;
}

Reply WorkerProcess::finish(Reply reply) {
  disk_.end_case();
  has_chores_ = reply.has_chores;
  reply.outcome.output += output_.text;
  // Logs and last words quote what the user's code has printed.
  reply.outcome.message = printable(reply.outcome.message);
  for (Finding& finding : reply.outcome.findings) finding.text = printable(finding.text);
  for (std::string& warning : reply.outcome.warnings) warning = printable(warning);
  return reply;
}

Reply WorkerProcess::reply_for_loss(bool late) {
  const Ending ending = process_->stop();
  const std::string doing = activity_.text();
  const bool was_cut_short =
      late && activity_.work == Work::launch && !activity_.aside && activity_.allowed == running_timeout_;
  // PoCL links each kernel with the system's linker as late as its first launch, and aborts if that fails.
  const bool could_not_link = !late && errors_.text.find("Final linking of kernel") != std::string::npos;
  Strings lines;
  if (could_not_link) {
    lines = {"the driver could not link the program, so the kernel never ran",
             "PoCL needs the system's linker, ld, on the PATH (Debian's binutils), and room in its cache folder"};
  } else if (late && activity_.is_compiling) {
    lines = {fmt::format("timed out after {} before the kernel {} had started: {}", seconds_text(activity_.allowed),
                         activity_.subject.get(), words_for(Work::build).if_late),
             "--timeout sets the limit"};
  } else if (late) {
    lines = {fmt::format("timed out after {} while {}: {}", seconds_text(activity_.allowed), doing,
                         words_for(activity_.work).if_late),
             activity_.work == Work::check ? activity_.warning.get() : "",
             activity_.aside ? "" : forewarning_.long_loop,
             was_cut_short ? "that is many times as long as it should take" : "--timeout sets the limit"};
  } else if (ending.kind == Ending::Kind::exit) {
    lines = {fmt::format("the worker ended with {} while {}", ending.cause, doing)};
  } else {
    lines = {fmt::format("crashed with {} while {}", ending.cause, doing),
             forewarning_.findings.empty() ? activity_.fault.get() : "",
             forewarning_.findings.empty() ? likely_cause(ending.kind, activity_.work) : ""};
  }
  if (!late) lines.push_back(last_words_of(errors_.text));
  std::erase(lines, "");

  Reply reply;
  reply.replace_worker = true;
  reply.was_killed = !late && (ending.kind == Ending::Kind::killed || ending.kind == Ending::Kind::dismissed);
  reply.was_lost_between_launches = !late && activity_.work != Work::launch;
  reply.was_cut_short = was_cut_short;
  reply.outcome.status = late ? Status::timeout : could_not_link ? Status::error : Status::crashed;
  reply.outcome.device = activity_.device.get();
  reply.outcome.message = join(lines, "\n");
  const bool may_be_copy = !late && activity_.builds_copy && activity_.work != Work::launch;
  if ((activity_.work == Work::sanitize || may_be_copy) && forewarning_.findings.empty())
    reply.outcome.lost_in = KernelCopy::checked;
  if (activity_.aside == Work::widen && reply.outcome.lost_in == KernelCopy::none)
    reply.outcome.lost_in = KernelCopy::in_double;
  if (activity_.aside == Work::trace) reply.outcome.lost_in = KernelCopy::traced;
  if (!forewarning_.findings.empty())
    reply.outcome.end_with(Error(Status::failed,
                                 fmt::format("{}\nthen it {}", forewarning_.message, reply.outcome.message),
                                 forewarning_.findings));
  return reply;
}

}  // namespace clrun
