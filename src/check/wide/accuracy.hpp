#pragma once

#include "check/wide/inquiry.hpp"

// The second question, for a kernel with the right formula: is it accurate enough?
namespace clrun::wide {

struct KernelAccuracy {
  /// Of the values beyond their tolerance: the integers that a rounding has decided, and those that nothing excuses.
  uint64_t rounded = 0;
  uint64_t spoilt = 0;
  /// Reals that have no digit of their own left, but are near enough for their neighbours.
  uint64_t lost_when_small = 0;
  /// The largest part that rounding has cost any real, but for those at a jump.
  double loss = 0;
  bool is_accurate_everywhere = false;  ///< Also where the tolerance is too wide to ask for that.
  bool misses_ties = false;             ///< The spoilt ones are at a jump that the reference decides exactly.
  Values worst = {};                    ///< Some of the spoilt, in float.
};

KernelAccuracy measure_accuracy(Inquiry& inquiry);

/// Whether any half that the kernels round to bears on this check.
bool rounds_to_half(Inquiry& inquiry);

/// The operation at which the digits of some spoilt values go; empty if none is found.
std::string place_of_loss(Inquiry& inquiry, const Values& spoilt);

/// Whether no wrong value is further off than rounding may take a kernel with the right formula.
bool are_misses_slight(const Inquiry& inquiry);

}  // namespace clrun::wide
