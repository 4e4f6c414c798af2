#pragma once

#include "check/comparison.hpp"
#include "protocol/result.hpp"

namespace clrun {

/// One wrong value in words: where it is, what was wanted, and what the reference read for it.
Mismatch describe_mismatch(Comparison& comparison, size_t value, const Tolerance& tolerance);

/// A note for each buffer whose before contents the reference read at `position`, and which has changed there since.
Names note_changed_inputs(Comparison& comparison, size_t position, const Scope& scope);

}  // namespace clrun
