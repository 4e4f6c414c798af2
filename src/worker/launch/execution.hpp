#pragma once

#include "worker/checks/implied_checks.hpp"

namespace clrun {

/// One run of a case: its buffers, and a walk through its steps.
class Execution {
 public:
  /// Creates the buffers.
  Execution(const Context& context, PoisonLedger& ledger);

  /// Takes the steps with their checks, then makes the job's own and those that a reference implies. False if a check
  /// failed.
  bool run();
  /// Takes the steps again with no checks, on the buffers as they are, for timing or viewing.
  void replay(const Constants& params, bool inspect_guards);

  [[nodiscard]] const Scope& scope() const { return scope_; }

  Buffers buffers;
  Launcher launcher;
  WrittenChecks written;
  ImpliedChecks implied;
  /// If it is set, it gets each launch with a function that makes it.
  std::function<void(const step::Launch&, const std::function<const LaunchResult&()>& make)> around_launch;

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
  bool checking_ = true;
  bool inspects_guards_ = true;
  int64_t turns_ = 0;
};

}  // namespace clrun
