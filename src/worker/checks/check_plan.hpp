#pragma once

#include "worker/reference/case_reference.hpp"

namespace clrun {

/// How the results of a case are checked.
struct CheckPlan {
  CaseReference* reference = nullptr;  ///< The job's, if it has one.
  CaseReference* against = nullptr;    ///< What --against names.
  // See CheckedJob.
  Strings read_before_launch;
  Strings read_from_reference;
  CheckOn check_on = CheckOn::quickest;
  bool covers_all = false;  ///< Under --validate, even what no kernel wrote must be checked.
  bool explains = true;
  bool draws = false;
  CaseOrigin origin;
};

}  // namespace clrun
