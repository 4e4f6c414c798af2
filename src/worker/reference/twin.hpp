#pragma once

#include "worker/checks/attempt.hpp"
#include "worker/reference/oracle.hpp"

namespace clrun {

/// A job as it reads in one case.
struct JobCase {
  Job job;
  Constants params;
};

/// Kernels as a reference: a job like the case's own, which is run beside it on buffers of its own.
class Twin : public Oracle {
 public:
  /// If there is an `untuned` case and it has the same data, that is run in place of `twin`. `own` must outlive this.
  Twin(std::string words, Location where, const Context& own, Session& session, Request request, JobCase twin,
       std::optional<JobCase> untuned);

  std::string prepare(const Inquiry& inquiry) override;
  Answers answer(const Inquiry& inquiry) override;

  [[nodiscard]] Context context(const Nudge* nudge = nullptr) const;
  /// Runs it with the job's checks.
  [[nodiscard]] bool passes_checks() const;

 private:
  const Context& own_;
  Session& session_;
  Request request_;
  JobCase twin_;
  std::optional<JobCase> untuned_;
};

}  // namespace clrun
