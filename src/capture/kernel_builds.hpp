#pragma once

#include <set>

#include "core/protocol/json_value.hpp"
#include "job/job.hpp"

namespace clrun {

/// A kernel of one program, as the jobs of a capture have it.
struct KernelBuild {
  uint64_t digest = 0;         ///< Of its source and options.
  std::set<uint64_t> phrases;  ///< The digests of each three tokens in a row of those.
  std::set<uint64_t> calls;    ///< Those of the ranges and arguments of its launches.
  JsonValue job;               ///< One of those that launch it.
};

/// All of a capture that have one name.
class KernelBuilds {
 public:
  /// `members` are those of the job. Returns the digest of its build.
  uint64_t add(const Job& job, const JsonValue& members);

  /// What has become of one of these in a later capture; null if it is gone. One that is still there as it was stands
  /// for no other.
  [[nodiscard]] const KernelBuild* successor_of(uint64_t digest, const KernelBuilds& later) const;

 private:
  [[nodiscard]] const KernelBuild* find(uint64_t digest) const;
  [[nodiscard]] bool still_has(const KernelBuild& later) const;

  std::vector<KernelBuild> all_;
};

}  // namespace clrun
