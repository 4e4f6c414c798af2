#pragma once

#include "worker/reference/twin.hpp"

namespace clrun {

/// Runs a case again, and before each launch has its rival make the same one on the same inputs. Says at which the
/// two first part. `launches` are those of the run in which they differed.
std::string first_parting(const Context& context, const std::vector<LaunchResult>& launches);

}  // namespace clrun
