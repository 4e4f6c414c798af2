#pragma once

#include <unordered_map>

#include "expr/ir/graph.hpp"

namespace clrun {

/// What the kind of data behind a node says about how it rounds.
class Facts {
 public:
  /// A power of two of which the value is always a multiple, or 0. Sums and products of such values are exact while
  /// they are small.
  double resolution(Ref node);
  /// Fed by random or measured data, so that rounding errors mostly cancel.
  bool is_irregular(Ref node);
  /// Fed by such data that uses all its bits. Where arithmetic on it is exact, that is by chance, and the same value
  /// computed in another way is not.
  bool is_fine(Ref node);

 private:
  double derive_resolution(Ref node);

  std::unordered_map<Ref, double> resolutions_;
  std::unordered_map<Ref, bool> irregular_;
  std::unordered_map<Ref, bool> fine_;
};

/// Whether the partial sums of `term` over `variables` are a random walk around a straight line. They are if the terms
/// are drawn alike and independently, or if each has an independent sign. They are not for x[k] * cos(k) with x > 0,
/// whose partial sums swing far beyond the total.
bool is_random_walk(Ref term, const Refs& variables);

/// Whether a constant is a power of two, of either sign.
bool is_power_of_two(Ref node);

}  // namespace clrun
