#include "core/platform/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "core/platform/c_list.hpp"
#include "core/platform/descriptor.hpp"

namespace clrun {
namespace {

Ending::Kind kind_of_signal(int signal) {
  if (signal == SIGSEGV || signal == SIGBUS) return Ending::Kind::bad_address;
  if (signal == SIGKILL) return Ending::Kind::killed;
  return signal == SIGTERM || signal == SIGINT || signal == SIGHUP ? Ending::Kind::dismissed : Ending::Kind::fault;
}

std::vector<char*> environment_with(std::vector<std::string>& defaults, std::vector<std::string>& changes) {
  const auto name_of = [](std::string_view variable) { return variable.substr(0, variable.find('=')); };
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::ranges::count(changes, name_of(*variable), name_of) == 0) variables.push_back(*variable);
  }
  for (std::string& variable : changes) {
    if (name_of(variable) != variable) variables.push_back(variable.data());
  }
  for (std::string& variable : defaults) {
    if (std::getenv(variable.substr(0, variable.find('=')).c_str()) == nullptr) variables.push_back(variable.data());
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

Ending ending_of_status(int status) {
  if (!WIFSIGNALED(status)) return {Ending::Kind::exit, "code " + std::to_string(WEXITSTATUS(status)), status == 0};
  const int signal = WTERMSIG(status);
  const char* name = sigabbrev_np(signal);  // Real-time signals have none.
  return {kind_of_signal(signal),
          "SIG" + (name == nullptr ? std::to_string(signal) : name) + " (" + strsignal(signal) + ")"};
}

ChildProcess::ChildProcess(std::vector<std::string> words, std::vector<std::string> defaults,
                           const std::map<int, int>& descriptors, const Surroundings& surroundings)
    : has_own_group_(!surroundings.joins_group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Each is passed from a copy under a higher number, so that passing one does not close another.
  std::vector<Descriptor> copies;
  for (const auto& [number, own] : descriptors) {
    copies.emplace_back(fcntl(own, F_DUPFD_CLOEXEC, descriptors.rbegin()->first + 1));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), number);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (!surroundings.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, surroundings.folder.c_str());
  if (has_own_group_) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  // What a killed child leaves behind comes to this process, and not to an init that may never wait for it.
  if (has_own_group_) prctl(PR_SET_CHILD_SUBREAPER, 1);

  std::vector<std::string> changes = surroundings.variables;
  const int problem = posix_spawnp(&id_, words.at(0).c_str(), &actions, &attributes, c_list_of(words).data(),
                                   environment_with(defaults, changes).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (problem != 0) throw std::system_error(problem, std::generic_category(), "cannot start " + words[0]);
}

void ChildProcess::kill() const {
  if (id_ != 0) ::kill(has_own_group_ ? -id_ : id_, SIGKILL);
}

std::optional<Ending> ChildProcess::wait(double seconds) {
  using Seconds = std::chrono::duration<double>;
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  while (waitpid(id_, &status, WNOHANG) != id_) {
    const double waited = Seconds(std::chrono::steady_clock::now() - start).count();
    if (waited > seconds) return std::nullopt;
    std::this_thread::sleep_for(Seconds(std::clamp(waited / 32, 1e-4, 1e-2)));
  }
  id_ = 0;
  return ending_of_status(status);
}

Ending ChildProcess::stop() {
  int status = 0;
  kill();
  while (id_ != 0 && waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  while (id_ != 0 && has_own_group_ && (waitpid(-id_, nullptr, 0) > 0 || errno == EINTR)) {
  }
  id_ = 0;
  return ending_of_status(status);
}

void ChildProcess::leave_to_init() {
  kill();
  id_ = 0;
}

bool init_collects_orphans() {
  // These keep a container alive, and do nothing else.
  std::string name;
  std::ifstream("/proc/1/comm") >> name;
  if (name == "sleep" || name == "tail" || name == "cat") return false;

  // Any other is believed until it has left a child lying for longer than one that collects now and then would.
  constexpr double patience = 10;
  double uptime = 0;
  std::ifstream("/proc/uptime") >> uptime;
  std::ifstream children("/proc/1/task/1/children");
  for (std::string child, stat; children >> child;) {
    std::getline(std::ifstream("/proc/" + child + "/stat"), stat);
    std::istringstream after_name(stat.substr(stat.rfind(')') + 1));
    const std::vector<std::string> fields{std::istream_iterator<std::string>(after_name), {}};
    constexpr size_t start_time = 19;
    if (fields.size() > start_time && fields[0] == "Z" &&
        uptime - std::stod(fields[start_time]) / static_cast<double>(sysconf(_SC_CLK_TCK)) > patience)
      return false;
  }
  return children.is_open();
}

std::string own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

int own_id() { return getpid(); }

std::vector<std::string> all_variables() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

void set_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void become_expendable() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
}

}  // namespace clrun
