#pragma once

#include "worker/launch/setup.hpp"
#include "worker/reference/revision.hpp"

namespace clrun {

/// A job as it reads in one case.
struct JobCase {
  Job job;
  Constants params;
};

/// A job like the case's own, in another form.
struct OtherSide {
  Session& session;
  CaseOptions options;
  JobCase job;
  std::optional<JobCase> untuned;
  std::shared_ptr<Revision> revision = nullptr;  ///< That its sources are from, if any.
  /// Limits choose a group size and the type of a literal, which a form of the same kernel must share.
  bool shares_limits = true;

  /// `own` is that of the case.
  [[nodiscard]] Setup setup(const Setup& own) const;
  /// Puts `untuned` in the place of `job` if it starts with the data that `buffers` did, and tells whether it has.
  bool take_untuned(const Setup& own, Buffers& buffers);
};

}  // namespace clrun
