#include "core/platform/foreground.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <system_error>

#include "core/platform/c_list.hpp"

namespace clrun {
namespace {

constexpr int starting = -1;
std::atomic<int> foreground_id = 0;
std::atomic<int> early_signal = 0;  ///< The program may be running before its id is known.
std::atomic<void (*)()> late_handler = nullptr;

void pass_on(int signal, siginfo_t* details, void* /*context*/) {
  // What the terminal sends has reached the program already.
  if (foreground_id == 0) {
    late_handler.load()();
  } else if (foreground_id == starting) {
    early_signal = signal;
  } else if (details->si_code != SI_KERNEL) {
    kill(foreground_id, signal);
  }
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
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

ForegroundProcess::ForegroundProcess(std::vector<std::string> words, const std::vector<std::string>& variables,
                                     void (*on_signal)()) {
  std::vector<std::string> lines = variables_with(variables);

  late_handler = on_signal;
  foreground_id = starting;
  pass_signals_on();
  if (is_ignored(SIGCHLD)) (void)std::signal(SIGCHLD, SIG_DFL);
  int id = 0;
  const auto spawn = [&](std::vector<std::string> command) {
    return posix_spawnp(&id, command.at(0).c_str(), nullptr, nullptr, c_list_of(command).data(),
                        c_list_of(lines).data());
  };
  int problem = spawn(words);
  if (problem == ENOEXEC) {
    // A script with no #! line.
    words.insert(words.begin(), {"/bin/sh", "-c", R"(exec "$0" "$@")"});
    problem = spawn(words);
  }
  foreground_id = problem == 0 ? id : 0;
  if (problem != 0) throw std::system_error(problem, std::generic_category(), "cannot start " + words[0]);
  if (const int signal = early_signal.exchange(0); signal != 0) kill(id, signal);
  // Only now, since a program inherits what is ignored.
  for (const int signal : {SIGXFSZ, SIGPIPE}) (void)std::signal(signal, SIG_IGN);
}

std::optional<Ending> ForegroundProcess::ending() {
  if (int status = 0; !status_ && waitpid(foreground_id, &status, WNOHANG) > 0) {
    foreground_id = 0;
    status_ = status;
  }
  if (!status_) return std::nullopt;
  return ending_of(WEXITSTATUS(*status_), WIFSIGNALED(*status_) ? WTERMSIG(*status_) : 0);
}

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
