#pragma once

#include "check/diagnose/failure.hpp"
#include "core/protocol/case_outcome.hpp"

namespace clrun {

/// One wrong value in words: where it is, what was wanted, and what the reference read for it.
Mismatch describe_mismatch(Failure& failure, size_t value);

/// A note for each buffer whose before contents the reference read for a value, and which has changed there since.
Strings note_changed_inputs(Failure& failure, size_t value, const Scope& scope);

}  // namespace clrun
