#pragma once

#include "worker/reference/external_reference.hpp"
#include "worker/reference/other_side.hpp"
#include "worker/remote/remote_worker.hpp"

// --against host:NAME, for which a worker on the user's machine has one on a host run the same steps.
namespace clrun {

class OtherHost {
 public:
  explicit OtherHost(Parent& parent) : parent_(parent) {}

  /// It must not outlive its arguments.
  std::unique_ptr<ExternalReference> reference_for(const Request& request, const Setup& setup, OtherSide side);
  /// A case takes the failure of a reference in many ways. If the connection has failed, this puts that in its place.
  void end_case(Reply& reply);

 private:
  class Reference;

  Parent& parent_;
  std::optional<RemoteWorker> worker_;
  std::optional<Reply> link_failure_;
};

/// The host's part: Task::give_results.
void give_results(Setup setup, Home& home, CaseOutcome& outcome);

}  // namespace clrun
