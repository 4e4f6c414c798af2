#include "pool/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace clrun {
namespace {

volatile std::sig_atomic_t received = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received = received == 0 ? signal : received; };
  // A second signal ends the process at once.
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // When nobody reads the output any more, as after `| head`, the reports are still wanted.
  action.sa_flags = SA_RESTART;
  sigaction(SIGPIPE, &action, nullptr);
  // A file that grows past its limit is then an error like a full disk.
  (void)std::signal(SIGXFSZ, SIG_IGN);
}

int interrupting_signal() { return received; }

}  // namespace clrun
