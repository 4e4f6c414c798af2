#pragma once

#include "check/diagnose/work_items.hpp"
#include "check/tolerance/math_rules.hpp"
#include "core/protocol/case_outcome.hpp"
#include "expr/lower/scope.hpp"
#include "expr/syntax/check_syntax.hpp"

namespace clrun {

class CopyInDouble;
struct BackEnds;

struct CheckOptions {
  WorkItems items;
  bool picture = false;
  bool explain = true;
  MathRules math = {};
  BackEnds* back_ends = nullptr;
  CopyInDouble* copy = nullptr;
  bool doubts_passes = true;  ///< If not, the copy is asked only about a failure.
};

/// The result of a check that has compared nothing.
CheckResult blank_result(const Check& check);

/// Runs a check. If it fails this explains why, and if it passes, what that does not prove.
/// This and the next may throw a Disagreement.
CheckResult run_check(const Check& check, const Scope& scope, const CheckOptions& options);

/// Leaves what is costly about the wanted values in the memo of the back ends. The results in `scope` are not read.
void prepare_check(const Check& check, const Scope& scope, const CheckOptions& options);

/// Whether a check passes. It stops at the first sign that it does not.
bool holds(const Check& check, const Scope& scope, const CheckOptions& options);

}  // namespace clrun
