#pragma once

#include "check/tolerance/math_rules.hpp"
#include "worker/reference/case_reference.hpp"

namespace clrun {

/// How the results of a case are checked.
struct CheckPlan {
  CaseReference* reference = nullptr;  ///< The job's, if it has one.
  CaseReference* against = nullptr;    ///< What --against names.
  CaseReference* captured = nullptr;   ///< The kernel as it was captured, if it has been edited since.
  // See CheckedJob.
  Strings read_before_launch;
  Strings read_from_reference;
  CheckOn check_on = CheckOn::quickest;
  bool covers_all = false;  ///< Under --validate, even what no kernel wrote must be checked.
  bool explains = true;
  bool draws = false;
  CaseOrigin origin;
  std::string loss_in_double;  ///< See Request.
  /// Whether the sanitizer has found a fault so far. A copy in double would only have it again.
  std::function<bool()> is_faulty = [] { return false; };
  /// If set, it hears of each check that has been made. The last argument tells whether that is among the steps.
  std::function<void(const Check&, const Scope&, const MathRules&, const CheckResult&, bool)> on_check = nullptr;
};

}  // namespace clrun
