#include "core/platform/signals.hpp"

#include <atomic>
#include <csignal>

#include "core/platform/windows/handles.hpp"

namespace clrun {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<void (*)()> interrupt_handler = nullptr;
std::atomic<void (*)(uintptr_t)> fault_handler = nullptr;

BOOL WINAPI on_console_event(DWORD event) {
  const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  if (int none = 0; !first_signal.compare_exchange_strong(none, is_key ? SIGINT : SIGTERM)) return FALSE;
  interrupt_handler.load()();
  // When a console closes, the process ends as this returns, or after a few seconds.
  if (!is_key) Sleep(INFINITE);
  return TRUE;
}

LONG WINAPI on_exception(EXCEPTION_POINTERS* fault) {
  const EXCEPTION_RECORD& record = *fault->ExceptionRecord;
  if (record.ExceptionCode != EXCEPTION_ACCESS_VIOLATION) return EXCEPTION_CONTINUE_SEARCH;
  if (const auto handler = fault_handler.exchange(nullptr)) handler(record.ExceptionInformation[1]);
  return EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

void catch_interrupts(void (*on_signal)()) {
  interrupt_handler = on_signal;
  SetConsoleCtrlHandler(on_console_event, TRUE);
}

int interrupting_signal() { return first_signal; }

void catch_bad_addresses(void (*on_fault)(uintptr_t)) {
  [[maybe_unused]] static void* const added = AddVectoredExceptionHandler(1, on_exception);
  fault_handler = on_fault;
}

}  // namespace clrun
