#pragma once

#include "check/tolerance/facts.hpp"
#include "check/tolerance/precision.hpp"

// Which operations a kernel gets exactly, and which can jump.
namespace clrun {

/// Whether an operation only changes the exponent of a value, whatever the data is.
bool only_scales(Ref node);

/// A truth: whether every device gets an application of the reference exactly. That is so for a product with a power
/// of two, and for a correctly rounded operation on values that look chosen, if its result fits the format.
Ref is_exact(Graph& graph, Facts& facts, Ref node, Scalar format);

/// The same for a division or a square root that is rounded correctly: whether it leaves no remainder.
Ref comes_out_even(Graph& graph, Facts& facts, Ref node, Scalar format);

/// Whether the least change of a real operand can move a node by a whole step: a comparison, floor, or a cast that
/// narrows.
bool is_decision(Precision& precision, Ref node);

/// For a function that wraps around, such as fract or atan2, how far it jumps there. Otherwise null.
Ref period_of(Graph& graph, Ref node);

/// Whether a node is a decision or wraps around.
bool may_jump(Precision& precision, Ref node);

}  // namespace clrun
