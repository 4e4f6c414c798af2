#pragma once

#include <deque>

#include "run/case/checker.hpp"

namespace clrun {

/// Makes the checks that a reference implies, `y[i] = reference.y[i]` for each buffer, at the end of one run of a case.
class Comparer {
 public:
  Comparer(const Context& context, Buffers& buffers, Checker& checker)
      : context_(context), buffers_(buffers), checker_(checker) {}

  // Both are false if a buffer differs.
  /// The buffers that the job's reference has given or changed, unless the job's own checks read it.
  bool compare_with_reference(const Scope& scope);
  /// Those that either side has changed, under --against. `is_checked` says that the job's own checks have passed.
  bool compare_with_rival(const Scope& scope, bool is_checked);

  Strings warnings;
  /// The first of the checker's results that shows a difference from the rival.
  std::optional<size_t> first_difference;

 private:
  CheckResult compare(Expectation& expectation, Buffer& buffer, Scope scope);
  void note_unchecked(const Buffer& buffer);

  const Context& context_;
  Buffers& buffers_;
  Checker& checker_;
  std::deque<Check> checks_;
};

/// The check that a buffer is as a reference has it, in a scope.
Check implied_check(const Buffer& buffer, const Scope& scope, const Location& location);

}  // namespace clrun
