#include "core/platform/foreground.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

#include "core/platform/c_list.hpp"

namespace clrun {
namespace {

constexpr int starting = -1;
std::atomic<int> foreground_id = 0;
std::atomic<bool> is_asked_to_end = false;
std::atomic<int> early_signal = 0;  ///< The program may be running before its id is known.
std::atomic<void (*)()> late_handler = nullptr;

/// A process cannot tell whether a signal was sent to it or to its whole group. So another in the group, which echoes
/// what it is sent, dies of those that have reached the program already. It is not called clrun, for pkill's sake.
class Witness {
 public:
  /// Starts one, unless it lives.
  void revive() {
    if (lives_) return;
    dismiss();
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    const Descriptor far(ends[1]);
    line_ = Descriptor(ends[0]);
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&streams, far.get(), stream);
    std::vector<std::string> words{"sh", "-c", "ulimit -c 0; while read -r line; do echo; done"};
    int id = 0;
    if (posix_spawn(&id, "/bin/sh", &streams, nullptr, c_list_of(words).data(), nullptr) == 0) {
      id_ = id;
      lives_ = true;
    }
    posix_spawn_file_actions_destroy(&streams);
  }

  /// Safe in a signal handler. Two signals may be handled in either order, so each must ask for itself.
  bool has_just_died_of(int signal) {
    const auto id = static_cast<id_t>(id_);
    char echo = '\n';
    if (!lives_ || (send(line_.get(), &echo, 1, MSG_NOSIGNAL) == 1 && recv(line_.get(), &echo, 1, 0) == 1))
      return false;
    siginfo_t end{};
    // A shell may catch a signal, and exit with 128 more than its number.
    return waitid(P_PID, id, &end, WEXITED | WNOWAIT) == 0 && end.si_status % 128 == signal && lives_.exchange(false);
  }

  void dismiss() {
    lives_ = false;
    line_ = Descriptor();
    if (id_ != 0) waitpid(id_.exchange(0), nullptr, 0);
  }

 private:
  std::atomic<bool> lives_ = false;
  std::atomic<int> id_ = 0;
  Descriptor line_;
} witness;

void pass_on(int signal, siginfo_t* details, void* /*context*/) {
  const int earlier_error = errno;
  if (signal != SIGUSR1 && signal != SIGUSR2) is_asked_to_end = true;
  const bool has_reached_program = witness.has_just_died_of(signal) || details->si_code == SI_KERNEL;
  if (foreground_id == 0) {
    late_handler.load()();
  } else if (foreground_id == starting) {
    early_signal = signal;
  } else if (!has_reached_program) {
    kill(foreground_id, signal);
  }
  errno = earlier_error;
}

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void pass_signals_on() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    if (is_ignored(signal)) continue;
    struct sigaction action {};
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

ForegroundProcess::ForegroundProcess(std::vector<std::string> words, const std::vector<std::string>& variables,
                                     void (*on_signal)(), bool prints_to_stderr) {
  std::vector<std::string> lines = variables_with(variables);

  late_handler = on_signal;
  foreground_id = starting;
  pass_signals_on();
  if (is_ignored(SIGCHLD)) (void)std::signal(SIGCHLD, SIG_DFL);
  witness.revive();
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  if (prints_to_stderr) posix_spawn_file_actions_adddup2(&streams, STDERR_FILENO, STDOUT_FILENO);
  int id = 0;
  const auto spawn = [&](std::vector<std::string> command) {
    return posix_spawnp(&id, command.at(0).c_str(), &streams, nullptr, c_list_of(command).data(),
                        c_list_of(lines).data());
  };
  int problem = spawn(words);
  if (problem == ENOEXEC) {
    // A script with no #! line.
    words.insert(words.begin(), {"/bin/sh", "-c", R"(exec "$0" "$@")"});
    problem = spawn(words);
  }
  posix_spawn_file_actions_destroy(&streams);
  foreground_id = problem == 0 ? id : 0;
  if (problem != 0) witness.dismiss();
  if (problem != 0) throw std::system_error(problem, std::generic_category(), "cannot start " + words[0]);
  if (const int signal = early_signal.exchange(0); signal != 0) kill(id, signal);
  // Only now, since a program inherits what is ignored.
  for (const int signal : {SIGXFSZ, SIGPIPE}) (void)std::signal(signal, SIG_IGN);
}

std::optional<Ending> ForegroundProcess::ending() {
  if (int status = 0; !status_ && waitpid(foreground_id, &status, WNOHANG) > 0) {
    foreground_id = 0;
    status_ = status;
    witness.dismiss();
  }
  if (!status_) {
    witness.revive();
    return std::nullopt;
  }
  return ending_of(WEXITSTATUS(*status_), WIFSIGNALED(*status_) ? WTERMSIG(*status_) : 0);
}

bool ForegroundProcess::was_interrupted() { return is_asked_to_end; }

int ForegroundProcess::end_alike() {
  int status = status_.value_or(0);
  if (!status_) waitpid(foreground_id, &status, 0);
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  // A core file would replace the program's.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  (void)std::signal(WTERMSIG(status), SIG_DFL);
  kill(getpid(), WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace clrun
