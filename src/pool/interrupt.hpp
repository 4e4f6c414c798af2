#pragma once

namespace clrun {

/// Thrown out of a wait once the user has asked to stop, so that workers are killed and reports written on the way out.
struct Interrupted {};

/// Makes Ctrl-C and its kin set a flag instead of ending the process.
void catch_interrupts();

/// The signal that asked to stop, or 0.
int interrupting_signal();

inline void throw_if_interrupted() {
  if (interrupting_signal() != 0) throw Interrupted{};
}

}  // namespace clrun
