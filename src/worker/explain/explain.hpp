#pragma once

#include "worker/explain/subject.hpp"
#include "worker/trace/history.hpp"

namespace clrun {

/// Gives `outcome` an explanation for each subject, or says why there is none. A local array is that of the first other
/// subject's work-group, or else of the first group.
void explain_subjects(const Setup& setup, const Request& request, const History& history, const Subjects& subjects,
                      CaseOutcome& outcome);

}  // namespace clrun
