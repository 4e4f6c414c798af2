#pragma once

#include "worker/reference/case_reference.hpp"
#include "worker/reference/other_side.hpp"
#include "worker/reference/reference_tools.hpp"

namespace clrun {

/// Makes the references of cases, and keeps what they share from one case of a worker to the next.
class References {
 public:
  /// Makes the other side of --against host:NAME.
  using OnHost = std::function<std::unique_ptr<ExternalReference>(const Request&, const Setup&, OtherSide)>;

  References(Parent& parent, OnHost on_host) : tools_(parent), on_host_(std::move(on_host)) {}

  void start_case(const Job& job, uint64_t round) { tools_.start_case(job, round); }

  // `written` is the job before its text params have their values. Each is null if the case has no such thing.
  std::unique_ptr<CaseReference> reference_for(const Request& request, const Setup& setup, const Job& written);
  /// For --against.
  std::unique_ptr<CaseReference> against_for(const Request& request, const Setup& setup, const Job& written);

  /// The kernel of a captured job as it was then, if it has been edited since.
  std::unique_ptr<CaseReference> captured_for(const Request& request, const Setup& setup, const Job& written);

  /// Adds what the user should know about the latest other side, once it has run.
  void describe_against(const Against& against, const Setup& setup, const Job& written, CaseOutcome& outcome) const;

 private:
  std::unique_ptr<ExternalReference> make_other_side(const Request& request, const Setup& setup, const Job& written);
  Session& other_session(const std::string& selector, const Setup& setup);

  ReferenceTools tools_;
  OnHost on_host_;
  std::optional<Session> other_;
  std::shared_ptr<Revision> revision_;
  std::shared_ptr<KeptResults> of_reference_, of_against_, of_captured_;
};

}  // namespace clrun
