#include "core/platform/process.hpp"

#include <map>
#include <sstream>

#include "core/platform/process_groups.hpp"
#include "core/platform/streams.hpp"
#include "core/platform/windows/handles.hpp"

namespace clrun {

Ending ending_of(int64_t code, int signal) {
  static const std::map<DWORD, const char*> faults{{EXCEPTION_ACCESS_VIOLATION, "an access violation"},
                                                   {EXCEPTION_STACK_OVERFLOW, "a stack overflow"},
                                                   {EXCEPTION_INT_DIVIDE_BY_ZERO, "a division by zero"},
                                                   {EXCEPTION_ILLEGAL_INSTRUCTION, "an illegal instruction"}};
  constexpr DWORD first_fault = 0x8000'0000;
  const auto status = static_cast<DWORD>(code);
  if (status == STATUS_CONTROL_C_EXIT) return {Ending::Kind::dismissed, "a request to end"};
  // libuv also reports a signal for a process that had ended before it was sent.
  if (status < first_fault) return {Ending::Kind::exit, "code " + std::to_string(code), code == 0 && signal == 0};
  const bool is_address = status == EXCEPTION_ACCESS_VIOLATION || status == EXCEPTION_STACK_OVERFLOW;
  std::ostringstream cause;
  cause << (faults.contains(status) ? faults.at(status) : "an exception") << " (0x" << std::hex << status << ")";
  return {is_address ? Ending::Kind::bad_address : Ending::Kind::fault, cause.str()};
}

// libuv puts each child into a job object, which ends it with its parent. That also holds for a worker's children.
unsigned prepare_for_child(bool /*has_own_group*/) { return UV_PROCESS_WINDOWS_HIDE_GUI; }

void kill_child(uv_process_t& child, bool /*has_own_group*/, bool has_ended) {
  if (!has_ended) uv_process_kill(&child, SIGKILL);
}

void await_group_of(const uv_process_t& /*child*/) {}

void become_expendable() {
  prepare_standard_streams();
  // Ctrl-C is for the parent, and no window must wait for a click.
  SetConsoleCtrlHandler(nullptr, TRUE);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* fault) -> LONG {
    TerminateProcess(GetCurrentProcess(), fault->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
  });
}

}  // namespace clrun
