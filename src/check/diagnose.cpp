#include "check/diagnose.hpp"

namespace clrun {

Shape extents_of(const Claim& claim) {
  const bool whole_target = claim.streams && claim.target->contents->layout.count() == claim.space.size();
  return whole_target ? claim.target->contents->layout.shape() : claim.space.shape();
}

std::string diagnose(Comparison& comparison, const Findings& findings, const WorkItems& items) {
  if (findings.unwritten == findings.compared)
    return "nothing was written: check the global size, the bounds test and the order of the arguments";
  // What the values are says more than where they are: a shifted result is also wrong everywhere but at its edge.
  const std::string values = comparison.claim().right.empty() ? "" : diagnose_values(comparison, findings);
  return values.empty() ? diagnose_places(comparison, findings, items) : values;
}

}  // namespace clrun
