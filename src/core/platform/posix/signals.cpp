#include "core/platform/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace clrun {
namespace {

/// After a signal, how long a call may block: opening a FIFO that nobody reads, or writing to a full pipe.
constexpr unsigned seconds_of_patience = 2;

std::atomic<int> first_signal = 0;
std::atomic<void (*)()> interrupt_handler = nullptr;
std::atomic<void (*)(uintptr_t)> fault_handler = nullptr;

void on_interrupt(int signal) {
  int none = 0;
  first_signal.compare_exchange_strong(none, signal);
  interrupt_handler.load()();
  if (signal != SIGPIPE) alarm(seconds_of_patience);
}

void on_bad_address(int signal, siginfo_t* details, void* /*context*/) {
  if (const auto handler = fault_handler.exchange(nullptr)) {
    handler(reinterpret_cast<uintptr_t>(details->si_addr));
    // Returning runs the instruction again, and now it is fatal. Other threads that fault come back here until then.
    (void)std::signal(signal, SIG_DFL);
  }
}

void handle(int signal, void (*handler)(int), unsigned flags) {
  struct sigaction action {};
  // A signal that was ignored stays so, as under nohup.
  if (signal == SIGHUP && sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) return;
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_interrupts(void (*on_signal)()) {
  interrupt_handler = on_signal;
  handle(
      SIGALRM, [](int) { alarm(seconds_of_patience); }, 0);
  handle(SIGINT, on_interrupt, SA_RESETHAND | SA_RESTART);
  // A closing terminal or a supervisor may send these twice.
  for (const int signal : {SIGTERM, SIGHUP}) handle(signal, on_interrupt, SA_RESTART);
  // When nobody reads the output any more, as after `| head`, the reports are still wanted.
  handle(SIGPIPE, on_interrupt, SA_RESTART);
  // A file that grows past its limit is then an error like a full disk.
  (void)std::signal(SIGXFSZ, SIG_IGN);
}

int interrupting_signal() { return first_signal; }

void catch_bad_addresses(void (*on_fault)(uintptr_t)) {
  struct sigaction action {};
  if (on_fault != nullptr) {
    fault_handler = on_fault;
    action.sa_sigaction = on_bad_address;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  }
  for (const int signal : {SIGSEGV, SIGBUS}) sigaction(signal, &action, nullptr);
}

}  // namespace clrun
