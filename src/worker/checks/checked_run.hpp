#pragma once

#include <exception>

#include "worker/checks/implied_checks.hpp"
#include "worker/launch/execution.hpp"

namespace clrun {

class CheckedRun;

/// What others do within a run.
struct RunWatchers {
  std::function<void(CheckedRun&)> before_steps;
  LaunchWatcher before_launch;
};

/// One run of a case with its checks, and what came of it.
class CheckedRun : private StepHooks {
 public:
  CheckedRun(const Setup& setup, const CheckPlan& plan, PoisonLedger poison, const RunWatchers& watchers = {});

  Execution execution;
  WrittenChecks written;
  ImpliedChecks implied;
  bool passed = false;
  std::exception_ptr failure;

 private:
  bool launch_and_check();
  [[nodiscard]] bool other_side_passes() const;

  void before_launch(const step::Launch& launch) override;
  void after_launch(const step::Launch& launch, const LaunchResult& result) override;
  void before_set(Buffer& buffer) override;
  bool expect(const std::vector<Check>& checks) override;

  const Setup& setup_;
  const CheckPlan& plan_;
};

/// Runs a case, and again with another poison if some integer still equals the first. `watchers` see the first run.
std::unique_ptr<CheckedRun> run_until_sure(const Setup& setup, const CheckPlan& plan, const RunWatchers& watchers = {});

}  // namespace clrun
