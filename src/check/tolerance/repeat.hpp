#pragma once

#include "check/tolerance/reference.hpp"

namespace clrun {

/// The reference of a check with "repeat": its assignment applied `steps` times to the before contents of its target,
/// all elements at once. Each run has a state of its own, which it carries through all the steps.
std::unique_ptr<Reference> repeated_reference(Evaluator& evaluator, const Claim& claim, const Check& check,
                                              const Scope& scope, const KernelMath& math, size_t steps);

}  // namespace clrun
