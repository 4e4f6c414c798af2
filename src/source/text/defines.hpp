#pragma once

#include "job/job.hpp"

namespace clrun {

/// The #define lines of a program. An expression over params is replaced by its value; anything else keeps its
/// spelling.
std::string define_lines(const Job& job, const BuildSpec& program, const Constants& constants);

}  // namespace clrun
