#pragma once

#include <string>

#include "check/comparison.hpp"

namespace clrun {

/// The ranges of the launch that wrote a result. `local` is empty if the driver chose.
struct WorkItems {
  Shape global;
  Shape local;
};

/// Names the pattern of a failure in one line, or says nothing if none fits closely.
std::string diagnose(Comparison& comparison, const Findings& findings, const WorkItems& items);

/// The extents that a claim's positions are laid out in: those of its target, if it walks through that in order.
Shape extents_of(const Claim& claim);

// The two families of patterns.

/// Which elements are wrong: the tail, the border, one item of each group, one lane.
std::string diagnose_places(const Comparison& comparison, const Findings& findings, const WorkItems& items);
/// What the wrong values are: shifted, transposed, scaled, overflowed, nearly right.
std::string diagnose_values(Comparison& comparison, const Findings& findings);

}  // namespace clrun
