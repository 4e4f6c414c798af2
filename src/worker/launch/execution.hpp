#pragma once

#include "worker/launch/launcher.hpp"

namespace clrun {

/// What is done between the steps of a job. On its own, nothing.
class StepHooks {
 public:
  StepHooks() = default;
  StepHooks(const StepHooks&) = delete;
  StepHooks& operator=(const StepHooks&) = delete;
  virtual ~StepHooks() = default;

  virtual void before_launch(const step::Launch& /*launch*/) {}
  virtual void after_launch(const step::Launch& /*launch*/, const LaunchResult& /*result*/) {}
  virtual void before_set(Buffer& /*buffer*/) {}
  /// False ends the steps.
  virtual bool expect(const std::vector<Check>& /*checks*/) { return true; }
};

/// One run of a case: its buffers, and a walk through its steps.
class Execution {
 public:
  /// Fills the buffers. `setup` must outlive this.
  explicit Execution(const Setup& setup, PoisonLedger poison = PoisonLedger());

  /// Builds and launches as the steps say. False if a hook has ended them.
  bool run(StepHooks& hooks);
  /// The same with no hooks, on the buffers as they are, as often as is wanted.
  void replay(const Constants& params, bool inspect_guards);

  /// Takes the launches, sets and swaps that another run has taken since this was last called, with hooks for those.
  void follow(const Execution& leader, StepHooks& hooks);

  [[nodiscard]] const Scope& scope() const { return scope_; }

  PoisonLedger ledger;
  Buffers buffers;
  Launcher launcher;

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

  struct TakenStep {
    const Step* step;
    std::vector<Constant> variables;  ///< Of the loops that it is in.
  };

  void note_taken(const Step& step);

  const Setup& setup_;
  Scope scope_;
  StepHooks* hooks_ = nullptr;
  bool inspects_guards_ = true;
  int64_t turns_ = 0;
  std::vector<TakenStep> taken_;  ///< By run(), up to a limit.
  size_t steps_taken_ = 0;
  int open_loops_ = 0;  ///< That may take another turn.
};

}  // namespace clrun
