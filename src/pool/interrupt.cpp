#include "pool/interrupt.hpp"

#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace clrun {
namespace {

/// After a signal, how long a call may block: opening a FIFO that nobody reads, or writing to a full pipe.
constexpr unsigned seconds_of_patience = 2;

volatile std::sig_atomic_t received = 0;

void note(int signal) { received = received == 0 ? signal : received; }

void handle(int signal, void (*handler)(int), unsigned flags) {
  struct sigaction action {};
  // A signal that was ignored stays so, as under nohup.
  if (signal == SIGHUP && sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) return;
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_interrupts() {
  handle(
      SIGALRM, [](int) { alarm(seconds_of_patience); }, 0);
  // A second signal ends the process at once.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    handle(
        signal,
        [](int number) {
          note(number);
          alarm(seconds_of_patience);
        },
        SA_RESETHAND | SA_RESTART);
  }
  // When nobody reads the output any more, as after `| head`, the reports are still wanted.
  handle(SIGPIPE, note, SA_RESTART);
  // A file that grows past its limit is then an error like a full disk.
  (void)std::signal(SIGXFSZ, SIG_IGN);
}

int interrupting_signal() { return received; }

}  // namespace clrun
