#pragma once

#include "expr/lower/arithmetic.hpp"

namespace clrun {

/// The language differs from OpenCL C in a few ways that jobs rely on, which docs/expressions.md lists. If `operation`
/// on these operands is one of them, this adds a note that says so, for when the check fails. "=" stands for storing.
void note_differences(std::string_view operation, const std::vector<Lanes>& operands, Strings& notes);

}  // namespace clrun
