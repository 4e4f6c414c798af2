#pragma once

#include "worker/launch/setup.hpp"

namespace clrun {

/// Times a case and the other side of --against in turns, so that a change in the machine's load hits both alike.
Ratio time_in_turns(const Setup& own, const Setup& against, const BenchSettings& settings);

}  // namespace clrun
