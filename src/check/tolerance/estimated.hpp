#pragma once

#include "check/tolerance/precision.hpp"

// The tolerance of a load whose contents have an Estimate. A run moves such a value by all of it, up or down.
namespace clrun {

/// The real loads of a claim that have one.
Refs estimates_in(const Claim& claim);

Ref estimate_for(Graph& graph, Ref load, const Precision& precision);
/// The part of that which holds for every value, relative to its size.
double least_estimate(Ref load, const Precision& precision);

}  // namespace clrun
