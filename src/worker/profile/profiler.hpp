#pragma once

#include "worker/trace/history.hpp"

namespace clrun {

/// Counts what the launches of a case do, and gives `outcome` its profile. Unless the job states its "work", that of
/// the timing is what was counted.
void profile_case(const Setup& setup, const Request& request, const History& history, CaseOutcome& outcome);

/// See CaseOutcome::reached.
std::vector<uint8_t> regions_reached(const Setup& setup, const Request& request, const History& history);

}  // namespace clrun
