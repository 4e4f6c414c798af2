#pragma once

#include "expr/run/frame.hpp"

namespace clrun {

/// Runs a reduce or nth instruction. A block has many elements, each with a range, and the body's blocks span one or
/// the other. For sum(k in 0..K, x[i, k]) they span k, one element after another, since k walks along memory. For sum(k
/// in 0..K, x[k, i]) they span the elements, which all take their turns in step.
std::unique_ptr<Frame::Nest> make_reducer(const Routine::Instruction& instruction, const RunRules& rules);

}  // namespace clrun
