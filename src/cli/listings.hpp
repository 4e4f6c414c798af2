#pragma once

#include "cli/terminal.hpp"
#include "report/result.hpp"

// Source with notes beside it, for a terminal.
namespace clrun {

std::string explanation_text(const Explanation& explanation, const Terminal& terminal);
std::string profile_text(const Result& result, const Terminal& terminal);

}  // namespace clrun
