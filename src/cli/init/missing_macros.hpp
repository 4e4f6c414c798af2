#pragma once

#include "core/protocol/case_outcome.hpp"

namespace clrun {

/// A failed build in a few lines: the macros that it seems to lack and how to give them, and its first errors. `text`
/// is that of the files which were named.
std::string short_build_error(const CaseOutcome& failure, const std::string& text);

/// A line on the macros that a text tests for and does not define, which may switch on what is missing; or nothing.
std::string switches_in(const std::string& text);

}  // namespace clrun
