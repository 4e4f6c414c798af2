#pragma once

#include "engine/mutate/mutant_runner.hpp"

namespace clrun {

/// A mutant while it is tried.
struct Candidate {
  SourceFault fault;
  Mutant mutant;
  std::vector<size_t> groups;  ///< Those in which it was found. It is tried in all, since they may compile its text.
  size_t groups_passed = 0;
};

/// All mutants of a job.
struct Candidates {
  /// The indices of the cases, by the programs that they share.
  std::vector<std::vector<size_t>> groups;
  std::vector<Candidate> all;  ///< In the order of their places.
  std::vector<MutatedFile> files;
  Strings warnings;
};

Candidates find_candidates(const std::vector<ProvenCase>& cases, const DeviceInfo& device);

}  // namespace clrun
