#pragma once

#include "check/compare/comparison.hpp"

// What a check that has passed does not prove.
namespace clrun {

/// Why an assignment or an equation would also pass a kernel that is plainly wrong, and what to do about it. Empty if
/// it would not.
std::string weakness_of(Comparison& comparison, const Findings& findings);

/// The buffers that the host filled and a claim reads, and those of them that could hold zeros with no value of the
/// reference moving by its allowance.
struct Inputs {
  Names read;
  Names idle;
};
Inputs inputs_of(Comparison& comparison);

/// The most terms of any sum in the reference that is allowed more than a typical one of them, or 0.
uint64_t longest_blind_sum(Comparison& comparison, KernelModel& model);

}  // namespace clrun
