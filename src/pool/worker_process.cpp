#include "pool/worker_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "base/clock.hpp"
#include "protocol/encoding.hpp"

namespace clrun {
namespace {

constexpr size_t most_captured = size_t{64} << 10;
/// Until the worker sets its own deadline.
constexpr double seconds_to_start = 60;

void require(bool succeeded) {
  if (!succeeded) raise(Status::error, "cannot start a worker: {}", std::strerror(errno));
}

/// The same file under a number that the worker's own descriptors cannot clash with.
Descriptor raised(int number) {
  return Descriptor(fcntl(Descriptor(number).get(), F_DUPFD_CLOEXEC, activity_descriptor + 1));
}

/// Makes a pipe that the parent reads without blocking, and returns the end to write to.
Descriptor open_pipe(Descriptor& reading) {
  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_CLOEXEC) == 0);
  reading = Descriptor(ends[0]);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return raised(ends[1]);
}

std::string likely_cause(int signal, const Activity& activity) {
  const bool in_kernel = activity.doing.get().starts_with("running");
  if (signal == SIGKILL) return "the system probably ran out of memory";
  if (!in_kernel) return "an earlier kernel may have damaged memory, or the driver is at fault; try --sanitize";
  if (signal == SIGSEGV || signal == SIGBUS)
    return "usual causes: an index out of range, a barrier that not every work-item reaches, a very large private "
           "array; --sanitize finds where";
  return "usual causes: a write outside a buffer or local memory, or a fault in the driver's compiler; try --sanitize";
}

}  // namespace

WorkerProcess::WorkerProcess(WorkerCommand command) : command_(std::move(command)) {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end = raised(ends[1]);
  const Descriptor shared = raised(memfd_create("activity", MFD_CLOEXEC));
  activity_ = map_activity(shared.get());
  const Descriptor output = open_pipe(output_.pipe);
  const Descriptor errors = open_pipe(errors_.pipe);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, command_.prints_to_stderr ? STDERR_FILENO : output.get(), STDOUT_FILENO);
  if (!command_.prints_to_stderr) posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, far_end.get(), channel_descriptor);
  posix_spawn_file_actions_adddup2(&actions, shared.get(), activity_descriptor);
  // In a group of its own, it is not hit by Ctrl-C, and the linkers that drivers start can be killed with it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<char*> arguments;
  for (std::string& word : command_.words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.push_back(*variable);
  for (std::string& variable : command_.environment) {
    if (std::getenv(variable.substr(0, variable.find('=')).c_str()) == nullptr) variables.push_back(variable.data());
  }
  variables.push_back(nullptr);

  const int problem = posix_spawnp(&pid_, arguments[0], &actions, &attributes, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (problem != 0) raise(Status::error, "cannot start {}: {}", command_.words[0], std::strerror(problem));
}

WorkerProcess::~WorkerProcess() {
  // An idle worker that has been killed can do nothing more, so the verdict need not wait for its driver.
  if (pid_ != 0 && activity_->holds_accelerator && activity_->deadline == 0) kill(-std::exchange(pid_, 0), SIGKILL);
  stop();
}

int WorkerProcess::stop() {
  int status = 0;
  if (pid_ == 0) return status;
  kill(-pid_, SIGKILL);
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

void WorkerProcess::send(const Request& request) {
  output_.text.clear();
  errors_.text.clear();
  activity_->doing.set("starting");
  activity_->fault.set("");
  activity_->allowed = seconds_to_start;
  activity_->deadline = now() + seconds_to_start;
  // A worker that is gone shows as such when its reply is collected.
  send_message(channel_.get(), pack(request));
}

void WorkerProcess::Capture::drain() {
  std::array<char, 1 << 16> piece;  // NOLINT(*-member-init): read() fills it
  // A kernel may print for ever, so this stops at some point to let the deadline be seen.
  for (int pieces = 0; pieces < 16; ++pieces) {
    const ssize_t size = read(pipe.get(), piece.data(), piece.size());
    if (size == 0) pipe = Descriptor();
    if (size <= 0) return;
    if (text.size() >= most_captured) continue;
    text.append(piece.data(), static_cast<size_t>(size));
    if (text.size() >= most_captured) text.replace(most_captured, std::string::npos, "\n(the rest is left out)\n");
  }
}

std::optional<Reply> WorkerProcess::collect(bool channel_is_ready) {
  const std::optional<std::string> message = channel_is_ready ? receive_message(channel_.get()) : std::nullopt;
  output_.drain();
  errors_.drain();
  const double deadline = activity_->deadline;
  if (!channel_is_ready && (deadline == 0 || now() < deadline)) return std::nullopt;
  Reply reply = message ? unpack<Reply>(*message) : reply_for_loss(!channel_is_ready);
  reply.result.output = output_.text;
  return reply;
}

Reply WorkerProcess::reply_for_loss(bool late) {
  const int status = stop();
  const std::string doing = activity_->doing.get();
  Strings lines;
  if (late) {
    lines = {fmt::format("timed out after {} while {}: {}", seconds_text(activity_->allowed), doing,
                         activity_->if_late.get()),
             "--timeout sets the limit"};
  } else if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    lines = {fmt::format("crashed with SIG{} ({}) while {}", sigabbrev_np(signal), sigdescr_np(signal), doing),
             activity_->fault.get(), likely_cause(signal, *activity_)};
  } else {
    lines = {fmt::format("the worker ended with code {} while {}", WEXITSTATUS(status), doing)};
  }
  constexpr size_t last_words = 2000;
  if (!late)
    lines.emplace_back(
        trim(std::string_view(errors_.text).substr(errors_.text.size() - std::min(errors_.text.size(), last_words))));
  std::erase(lines, "");

  Reply reply;
  reply.replace_worker = true;
  reply.was_killed = !late && WIFSIGNALED(status) &&
                     (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGINT ||
                      WTERMSIG(status) == SIGHUP);
  reply.result.status = late ? Status::timeout : Status::crashed;
  reply.result.device = activity_->device.get();
  reply.result.message = join(lines, "\n");
  return reply;
}

}  // namespace clrun
