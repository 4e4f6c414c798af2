#pragma once

#include "check/compare/comparison.hpp"
#include "protocol/result.hpp"

namespace clrun {

/// One wrong value in words: where it is, what was wanted, and what the reference read for it.
Mismatch describe_mismatch(Comparison& comparison, size_t value);

/// A note for each buffer whose before contents the reference read for a value, and which has changed there since.
Names note_changed_inputs(Comparison& comparison, size_t value, const Scope& scope);

}  // namespace clrun
