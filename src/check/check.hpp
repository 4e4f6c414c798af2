#pragma once

#include "check/diagnose.hpp"
#include "expr/check_syntax.hpp"
#include "protocol/result.hpp"

namespace clrun {

struct CheckOptions {
  WorkItems items;
  bool picture = false;
  bool explain = true;
};

/// The result of a check that has compared nothing.
CheckResult blank_result(const Check& check);

/// Runs a check and, if it fails, explains it.
CheckResult run_check(const Check& check, const Scope& scope, const CheckOptions& options);

/// Whether a check passes. It stops at the first sign that it does not.
bool holds(const Check& check, const Scope& scope);

}  // namespace clrun
