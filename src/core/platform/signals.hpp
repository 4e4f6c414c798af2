#pragma once

#include <cstdint>

namespace clrun {

/// Makes Ctrl-C and its kin call `on_signal` instead of ending the process. A second Ctrl-C ends it at once. After the
/// first, no system call blocks for long.
void catch_interrupts(void (*on_signal)());

/// The first signal that asked to stop, or 0.
int interrupting_signal();

/// Has `on_fault` called with the address if a thread reads or writes a bad one, before that ends the process. Null
/// undoes this.
void catch_bad_addresses(void (*on_fault)(uintptr_t address));

}  // namespace clrun
