#pragma once

#include "worker/checks/checked_run.hpp"
#include "worker/reference/external_reference.hpp"

namespace clrun {

/// A job as it reads in one case.
struct JobCase {
  Job job;
  Constants params;
};

/// Kernels as a reference: a job like the case's own, which is run beside it on buffers of its own.
class KernelReference : public ExternalReference {
 public:
  /// If there is an `untuned` case and it has the same data, that is run in place of `twin`. `own` must outlive this.
  KernelReference(std::string words, Location where, const Context& own, Session& session, Request request,
                  JobCase other, std::optional<JobCase> untuned);

  std::string prepare(const ReferenceInput& input) override;
  ReferenceOutputs answer(const ReferenceInput& input) override;

  [[nodiscard]] Context context(const Perturbation* perturbation = nullptr) const;
  /// Runs it with the job's checks.
  [[nodiscard]] bool passes_checks() const;

 private:
  const Context& own_;
  Session& session_;
  Request request_;
  JobCase other_;
  std::optional<JobCase> untuned_;
};

}  // namespace clrun
