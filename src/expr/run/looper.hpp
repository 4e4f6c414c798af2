#pragma once

#include "expr/run/frame.hpp"

namespace clrun {

/// Runs a loop instruction. All lanes of a block take their turns together until the last has ended; one that has
/// ended keeps its state.
std::unique_ptr<Frame::Nest> make_looper(const Routine::Instruction& instruction, const RunRules& rules);

}  // namespace clrun
