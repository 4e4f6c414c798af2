#pragma once

#include <span>

#include "protocol/report.hpp"

namespace clrun {

/// Fails the last case of a job for what holds in every one of them: a check that compares nothing, checks that need
/// no kernel, or a buffer with only weak checks. It also gets the warnings about weak checks and idle inputs.
/// `results` end with that case; if they do not hold all of the job's, nothing can be said.
void judge_whole_job(std::span<Result> results);

/// The highest exit code among the results; 5 if every one was skipped.
int exit_code_of(const Report& report);

}  // namespace clrun
