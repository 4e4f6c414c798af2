#pragma once

#include "worker/explain/subject.hpp"
#include "worker/trace/history.hpp"

namespace clrun {

/// One for each subject. A local array is that of the first other subject's work-group, or else of the first group.
std::vector<Explanation> explain_subjects(const Setup& setup, const Request& request, const History& history,
                                          const Subjects& subjects);

}  // namespace clrun
