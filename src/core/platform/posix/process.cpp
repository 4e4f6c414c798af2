#include "core/platform/process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/platform/posix/differences.hpp"
#include "core/platform/process_groups.hpp"

namespace clrun {
namespace {

Ending::Kind kind_of_signal(int signal) {
  if (signal == SIGSEGV || signal == SIGBUS) return Ending::Kind::bad_address;
  if (signal == SIGKILL) return Ending::Kind::killed;
  return signal == SIGTERM || signal == SIGINT || signal == SIGHUP ? Ending::Kind::dismissed : Ending::Kind::fault;
}

}  // namespace

Ending ending_of(int64_t code, int signal) {
  if (signal == 0) return {Ending::Kind::exit, "code " + std::to_string(code), code == 0};
  const std::string name = name_of_signal(signal);
  return {kind_of_signal(signal),
          "SIG" + (name.empty() ? std::to_string(signal) : name) + " (" + strsignal(signal) + ")"};
}

unsigned prepare_for_child(bool has_own_group) {
  if (has_own_group) adopt_orphans();
  return has_own_group ? UV_PROCESS_DETACHED : 0;
}

void kill_child(uv_process_t& child, bool has_own_group, bool has_ended) {
  if (has_own_group || !has_ended) uv_kill(has_own_group ? -child.pid : child.pid, SIGKILL);
}

void await_group_of(const uv_process_t& child) {
  while (waitpid(-child.pid, nullptr, 0) > 0 || errno == EINTR) {
  }
}

void become_expendable() {
  end_with_parent();
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // A file that grows past its limit, or a pipe whose reader has left, is then an error like a full disk.
  for (const int signal : {SIGXFSZ, SIGPIPE}) (void)std::signal(signal, SIG_IGN);
}

}  // namespace clrun
