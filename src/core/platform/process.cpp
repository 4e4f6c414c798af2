#include "core/platform/process.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/platform/c_list.hpp"
#include "core/platform/event_loop.hpp"

namespace clrun {
namespace {

Ending::Kind kind_of_signal(int signal) {
  if (signal == SIGSEGV || signal == SIGBUS) return Ending::Kind::bad_address;
  if (signal == SIGKILL) return Ending::Kind::killed;
  return signal == SIGTERM || signal == SIGINT || signal == SIGHUP ? Ending::Kind::dismissed : Ending::Kind::fault;
}

}  // namespace

Ending ending_of(int code, int signal) {
  if (signal == 0) return {Ending::Kind::exit, "code " + std::to_string(code), code == 0};
  const char* name = sigabbrev_np(signal);  // Real-time signals have none.
  return {kind_of_signal(signal),
          "SIG" + (name == nullptr ? std::to_string(signal) : name) + " (" + strsignal(signal) + ")"};
}

ChildProcess::ChildProcess(std::vector<std::string> words, const ProcessSetup& setup)
    : has_own_group_(!setup.joins_group) {
  std::vector<uv_stdio_container_t> streams;
  const auto pass = [&](int number) { streams.emplace_back(uv_stdio_container_t{UV_INHERIT_FD, {}}).data.fd = number; };
  setup.input != nullptr ? pass(setup.input->get()) : streams.push_back({UV_IGNORE, {}});
  pass(setup.output != nullptr ? setup.output->get() : STDOUT_FILENO);
  pass(setup.errors != nullptr ? setup.errors->get() : STDERR_FILENO);
  for (const Descriptor* handle : setup.handles) pass(handle->get());
  std::vector<std::string> variables = variables_with(setup.variables);
  std::vector<char*> word_list = c_list_of(words);
  std::vector<char*> variable_list = c_list_of(variables);

  uv_process_options_t options{};
  options.exit_cb = [](uv_process_t* process, int64_t code, int signal) {
    static_cast<ChildProcess*>(process->data)->ending_ = ending_of(static_cast<int>(code), signal);
  };
  options.file = word_list[0];
  options.args = word_list.data();
  options.env = variable_list.data();
  options.cwd = setup.folder.empty() ? nullptr : setup.folder.c_str();
  options.flags = has_own_group_ ? UV_PROCESS_DETACHED : 0;
  options.stdio_count = static_cast<int>(streams.size());
  options.stdio = streams.data();
  // What a killed child leaves behind comes to this process, and not to an init that may never wait for it.
  if (has_own_group_) prctl(PR_SET_CHILD_SUBREAPER, 1);
  uv_loop_t* const loop = event_loop();
  process_ = new uv_process_t{};
  process_->data = this;
  if (const int problem = uv_spawn(loop, process_, &options)) {
    close_handle(process_);
    throw std::system_error(-problem, std::generic_category(), "cannot start " + words[0]);
  }
}

void ChildProcess::kill() const {
  if (process_ == nullptr) return;
  if (has_own_group_ || !ending_) uv_kill(has_own_group_ ? -process_->pid : process_->pid, SIGKILL);
}

std::optional<Ending> ChildProcess::wait(double seconds) {
  run_until([&] { return ending_.has_value(); }, seconds);
  return ending_;
}

Ending ChildProcess::stop() {
  if (process_ != nullptr) {
    kill();
    wait(INFINITY);
    while (has_own_group_ && (waitpid(-process_->pid, nullptr, 0) > 0 || errno == EINTR)) {
    }
    close_handle(std::exchange(process_, nullptr));
  }
  return ending_.value_or(Ending{});
}

void ChildProcess::leave_to_init() {
  kill();
  if (process_ != nullptr) close_handle(std::exchange(process_, nullptr));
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

std::vector<std::string> all_variables() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

std::vector<std::string> variables_with(const std::vector<std::string>& changes) {
  const auto name_of = [](std::string_view variable) { return variable.substr(0, variable.find('=')); };
  std::vector<std::string> variables = all_variables();
  for (const std::string& change : changes) {
    std::erase_if(variables, [&](const std::string& own) { return name_of(own) == name_of(change); });
    if (name_of(change) != change) variables.push_back(change);
  }
  return variables;
}

void set_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void become_expendable() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // A file that grows past its limit, or a pipe whose reader has left, is then an error like a full disk.
  for (const int signal : {SIGXFSZ, SIGPIPE}) (void)std::signal(signal, SIG_IGN);
}

std::string_view attaching_code() {
  static_assert(Descriptor::first_inherited == 3 && PR_SET_PDEATHSIG == 1 && SIGKILL == 9);
  return R"(long clrun_seek(int, long, int) __asm__("lseek");
char* clrun_map(void*, long, int, int, int, long) __asm__("mmap");
int clrun_control(int, ...) __asm__("prctl");
static char* clrun_attach(void) {
  clrun_control(1, 9L);
  return clrun_map(0, clrun_seek(3, 0, 2), 3, 1, 3, 0);
})";
}

}  // namespace clrun
