#pragma once

#include "worker/launch/context.hpp"

namespace clrun {

/// Times a case and the other side of --against in turns, so that a change in the machine's load hits both alike.
Ratio time_in_turns(const Context& own, const Context& against);

}  // namespace clrun
