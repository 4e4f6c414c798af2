#pragma once

#include "check/compare/comparison.hpp"

// What a check that has passed does not prove.
namespace clrun {

/// The contents that say how often something is done. With other values there, it might never end.
std::vector<const Contents*> steering_contents(const Refs& roots);

/// The loads of what the kernel is to get right: those on the left, or failing that on the right.
Refs results_in(const Claim& claim);

/// Why a check would also pass a kernel that is plainly wrong, and what to do about it. Empty if
/// it would not.
std::string weakness_of(Comparison& comparison, const Findings& findings);

/// The buffers that the host filled and a claim reads, and those of them that could hold zeros with no value of the
/// reference moving by its tolerance.
struct Inputs {
  Strings read;
  Strings idle;
};
Inputs inputs_of(Comparison& comparison, const Findings& findings);

}  // namespace clrun
