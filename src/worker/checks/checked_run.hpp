#pragma once

#include "worker/launch/execution.hpp"

namespace clrun {

/// One run of a case, with what came of it.
struct CheckedRun {
  CheckedRun(const Context& context, Marker marker, std::shared_ptr<const PoisonLedger> first_run = nullptr);

  PoisonLedger ledger;
  Execution execution;
  bool passed = false;
  std::exception_ptr failure;
};

/// Runs a case, and again with another poison if some integer still equals the first.
std::unique_ptr<CheckedRun> run_until_sure(const Context& context,
                                           const std::function<void(CheckedRun&)>& after_first = nullptr);

}  // namespace clrun
