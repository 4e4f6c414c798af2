#pragma once

#include <cstddef>

// The figures that decide whether a value passes, and whether that proves anything. The accuracy of each built-in
// function is in its row of expr/ir/builtins.cpp. docs/how-tolerances-work.md has the rules that use them.
namespace clrun::thresholds {

// Built-in functions and images.

/// What OpenCL lets a half_ function be off by, in ulp of a float.
constexpr double rough_ulp = 8192;
/// Near the roots of a function such as lgamma, terms of about this size cancel.
constexpr double cancelling_terms = 8;
/// OpenCL lets a write to a normalised image be this many steps off.
constexpr double image_steps = 0.6;

// Sums, whose order of addition is the kernel's choice.

/// Up to this many terms, each addition gets what a lone one would.
constexpr double few_terms = 17;
/// Up to this many, measured data gets its worst case, since so few roundings need not cancel.
constexpr double unlucky_terms = 32;
/// Up to this many, regular data does: its roundings lean one way.
constexpr double leaning_terms = 4096;
/// Up to this many, a sum is tested term by term for being exact. A longer one must be known to be.
constexpr double tested_terms = 256;

// A tolerance that is derived from perturbed runs of an expression.

/// Runs that scatter chaotically fill all the room that they have, and so does the kernel. It may then be this many
/// times as far off as the farthest of them.
constexpr double chaos_margin = 3;
/// From this many outcomes on, the runs cannot have met them all, and what lies between them passes too.
constexpr int many_outcomes = 9;
/// The same where jumps add up.
constexpr int many_added_outcomes = 3;
/// What passes beyond the outcomes then, as a part of their span.
constexpr double span_margin = 0.25;
/// An overflow that moves a value by more than this part of it gives an outcome of its own, and no wider range.
constexpr double slight_overflow = 0.01;
/// So many noisy runs give the tolerance of a reference without jumps to well within `hopeless`.
constexpr int enough_for_an_estimate = 4;
/// A value that is so many times that far off is wrong, and takes no more runs.
constexpr double hopeless = 64;

// A tolerance that is estimated, for a reference that only gives results. A unit is one of roundoff.

/// What an ordinary kernel of some dozens of operations, or a sum of a few thousand terms, stays within.
constexpr double usual_units = 256;
/// For whole results of chosen inputs, which most kernels get exactly.
constexpr double whole_units = 16;
/// Floats above this are nearly all whole, so being so says nothing.
constexpr double largest_typical_whole = 1 << 22;
/// A kernel rounds more than once, so it may err by so many times what one rounding of the inputs does.
constexpr double sensitivity_margin = 32;
/// A perturbed run is one draw of the reference's own rounding, and another draw may be so many times as large.
constexpr double noise_margin = 8;
/// So few values may well be of different kinds, such as a sum and a mean, so the smallest sets the scale.
constexpr size_t few_results = 16;

/// Integers of this size may stand for floats. Smaller ones are off by 1 at most, which the copy in double explains.
constexpr double least_fixed_point = 1 << 20;

// The copy in double. A part is one of a value, or of a typical one if that is more.

/// The same formula may differ by so many units of a float: a short series or a guard such as 1e-12 does.
constexpr double same_formula_units = 4;
/// A kernel with so many long constants probably has a polynomial, which may be off by so many units.
constexpr size_t constants_of_a_polynomial = 3;
constexpr double polynomial_units = 32;
/// A reference that stores floats has rounded at least once, and may have done so a few times unnoticed.
constexpr double stored_reference_units = 16;
/// An update is measured by its change if that is less than this part of the values, but never by less than the next.
constexpr double small_change = 1.0 / 16;
constexpr double smallest_change = 1.0 / 256;
/// A long sum is compared to this part of a mean term, so that even a small one is missed.
constexpr double part_of_a_term = 1.0 / 256;
/// Nothing is compared more finely.
constexpr double finest_difference = 0x1p-36;
/// Doubles round by 2^-29 of what floats do. This leaves a margin.
constexpr double double_rounding = 0x1p-20;
/// What moves a result in a disturbed run explains a difference of so many times as much.
constexpr double variation_margin = 3;
/// A reference that rounds is taken to do so by at most so many times as much as the kernel.
constexpr double like_rounding = 4;
/// The part that rounding may cost a kernel with the right formula, in float and in half.
constexpr double most_lost = 0x1p-10;
constexpr double most_lost_in_half = 0x1p-4;
/// One native_ function may cost all that a float kernel is allowed, so those who ask for them get more.
constexpr double most_lost_roughly = 0x1p-7;
/// From so many launches on, a value is held against 1/64 of the largest, if that is more.
constexpr size_t launches_that_spread = 8;
/// However small the change of an update, a launch may lose so many units of the value itself.
constexpr double units_for_a_launch = 16;

// What a pass proves.

/// The widest tolerance that leaves a value decided, as a part of its size or a typical one. A wider one would let
/// ordinary faults through.
constexpr double widest_decided = 0.1;
/// Fewer values than this may all be small by chance, so they are measured by their terms.
constexpr size_t few_values = 8;
/// A result that is only ever this large or more stands for "none", and is no typical size.
constexpr double sentinel = 1e30;

}  // namespace clrun::thresholds
