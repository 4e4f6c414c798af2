#pragma once

#include "engine/options.hpp"

namespace clrun {

/// What the job is called that "-" stands for.
constexpr std::string_view standard_input = "<stdin>";

/// The job files that a command line means, in a stable order. Finding none is refused.
Strings find_jobs(const Options& options);

}  // namespace clrun
