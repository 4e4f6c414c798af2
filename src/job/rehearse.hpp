#pragma once

#include "job/job.hpp"

namespace clrun {

/// Goes through a job with no device and no data, and refuses what is wrong with its expressions and files, also in
/// branches that will not be taken. Returns the buffers whose before contents a check among the steps reads.
Strings rehearse(const Job& job, const Constants& params);

}  // namespace clrun
