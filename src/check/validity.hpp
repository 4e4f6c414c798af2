#pragma once

#include "expr/lower/scope.hpp"
#include "expr/syntax/check_syntax.hpp"

// What can be said of a check's reference before any kernel has run.
namespace clrun {

struct Validity {
  /// No index is out of range, no divisor is 0, and each result fits the buffer that is to hold it.
  bool is_valid = false;
  /// The buffers that it reads as the host filled them, but for those that say how often something is done.
  Strings operands;
  Strings counts;  ///< The latter.
  /// Those whose larger values would be no bin, or no count for a shift. The reference may take that, but not a kernel.
  Strings keys;
};

/// Evaluates the right side of an assignment. One that reads results is not valid.
Validity validity_of(const Check& check, const Scope& scope);

}  // namespace clrun
