#pragma once

#include "worker/launch/launcher.hpp"

namespace clrun {

/// Builds, fills, launches and checks one case, and times it if that is asked for. What is known when an exception
/// comes out is already in `result`.
void run_case(const Context& context, Result& result);

}  // namespace clrun
