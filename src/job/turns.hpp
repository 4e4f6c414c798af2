#pragma once

#include "job/job.hpp"

namespace clrun {

/// Refuses a job whose "for" steps are sure to take more turns than the limit, before it has taken any. Loops under a
/// "while", and those whose ends or conditions depend on data, are left to be counted as they run.
void require_few_turns(const Job& job, const Scope& scope);

}  // namespace clrun
