#pragma once

#include "run/checker.hpp"

namespace clrun {

/// One run of a case: its buffers, and a walk through its steps.
class Execution {
 public:
  /// Creates the buffers.
  Execution(const Context& context, PoisonLedger& ledger);

  /// Takes the steps with their checks, then makes the job's own. False if a check failed.
  bool run();
  /// Takes the steps again with no check and no look at the guard zones, for timing or viewing.
  void replay();
  /// Takes the steps of another version of the job, on the buffers as they are.
  void replay(const Steps& steps, const Constants& params);

  [[nodiscard]] const Scope& scope() const { return scope_; }

  Buffers buffers;
  Launcher launcher;
  Checker checker;

 private:
  bool take(const Steps& steps);
  bool take(const step::Launch& launch, const Location& location);
  bool take(const step::Set& set, const Location& location);
  bool take(const step::Swap& swap, const Location& location);
  bool take(const step::For& loop, const Location& location, size_t range = 0);
  bool take(const step::While& loop, const Location& location);
  bool take(const step::Group& group, const Location& location);
  bool take(const step::Expect& expect, const Location& location);
  void count_turn(const Location& location);

  const Context& context_;
  Scope scope_;
  Names remembered_;
  bool checking_ = true;
  int64_t turns_ = 0;
};

}  // namespace clrun
