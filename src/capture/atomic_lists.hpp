#pragma once

#include "capture/kept_program.hpp"

namespace clrun {

/// The names through which a kernel seems to store at places that atomics have given it. A CPU mostly repeats the order
/// of such a list, so a replay would seldom show it. This goes by the names in the text alone.
Strings lists_filled_through_atomics(const KeptProgram& program, const std::string& kernel);

}  // namespace clrun
