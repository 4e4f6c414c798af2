#pragma once

#include "engine/loaded_job.hpp"
#include "report/result.hpp"

namespace clrun {

/// A case that is ready to be handed out.
struct PlannedCase {
  std::shared_ptr<const CheckedJob> job;  ///< Null if the result is already known.
  Request request;                        ///< Without what the job itself supplies.
  Result result;                          ///< What is known beforehand.

  [[nodiscard]] Request full_request() const;
  /// The result of a reply to the request, or to one like it.
  [[nodiscard]] Result complete(Reply reply) const;
};

PlannedCase plan_case(const LoadedJob& loaded, const Case& chosen, const Options& options);

/// The result of a job that cannot be run.
PlannedCase refused_case(const std::string& path, const Error& problem);

/// The value that a param of a job has in a case.
Setting setting_of(const std::string& name, const Job& job, const Case& chosen);

}  // namespace clrun
