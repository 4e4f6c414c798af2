#pragma once

#include <string>
#include <vector>

#include "core/data/number.hpp"

namespace clrun {

/// The values that a param may take under --fuzz, both ends included: longs or doubles.
struct FuzzRange {
  std::string name;
  Number min;
  Number max;
};

/// A value in the range, for the `draw`-th case: first its two ends, then mostly primes and the neighbours of powers of
/// two.
Number awkward_value(const FuzzRange& range, uint64_t draw, uint64_t random_bits);

/// What to try in place of a failing value, smallest first: the start of the range, the awkward values on the way, and
/// a close approach from below.
std::vector<Number> smaller_values(const FuzzRange& range, const Number& failing);

}  // namespace clrun
