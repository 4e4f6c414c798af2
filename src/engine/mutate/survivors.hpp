#pragma once

#include "engine/mutate/candidates.hpp"

namespace clrun {

/// Finds out why mutants have survived: whether their places are reached, and whether they alter a value there. Those
/// that do are then sanitized, which catches what no result shows.
void explain_survivors(const std::vector<Candidate*>& survivors, const std::vector<std::vector<size_t>>& groups,
                       const std::vector<ProvenCase>& cases, MutantRunner& runner, Scheduler& scheduler, Queue& queue);

/// Notes in a mutant that a case has failed with it.
void note_catch(Mutant& mutant, const ProvenCase& proven, Reply reply);

}  // namespace clrun
