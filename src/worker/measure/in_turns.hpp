#pragma once

#include "worker/launch/context.hpp"

namespace clrun {

/// Times a case and its rival in turns, so that a change in the machine's load hits both alike.
Ratio time_in_turns(const Context& own, const Context& rival);

}  // namespace clrun
