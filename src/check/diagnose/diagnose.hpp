#pragma once

#include <string>

#include "check/diagnose/failure.hpp"
#include "check/diagnose/work_items.hpp"

namespace clrun {

/// What is known about a failed check beyond its claim.
struct Circumstances {
  const Scope& scope;
  const WorkItems& items;
  bool repeats;
};

/// Some wrong values that were written, from all over a claim, with their numbers.
using WrongValues = std::vector<std::pair<size_t, Sample>>;

/// Names the pattern of a failure in one line, or says nothing if none fits closely.
std::string diagnose(Failure& failure, const Circumstances& circumstances);

/// For a failure with no such pattern, says that it is a near miss or all NaN, if it is.
std::string guess_at(Failure& failure);

/// The extents that a claim's positions are laid out in: those of its target, if it walks through that in order.
Shape extents_of(const Claim& claim);

// The families of patterns.

/// What the wrong values are: shifted, transposed, scaled, overflowed.
std::string diagnose_values(Failure& failure, const WrongValues& samples);
/// Which part of the reference they lack.
std::string diagnose_terms(Failure& failure, const WrongValues& samples);
/// Which elements are wrong: the tail, the border, one item of each group, one lane.
std::string diagnose_places(const Failure& failure, const WorkItems& items);
/// Whether they look like rounding that the reference does not show, and which tolerance would then pass.
std::string diagnose_near_miss(Failure& failure, const WrongValues& samples);

}  // namespace clrun
