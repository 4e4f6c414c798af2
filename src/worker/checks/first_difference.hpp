#pragma once

#include "worker/reference/kernel_reference.hpp"

namespace clrun {

/// Runs a case again, and before each launch has the other side of --against make the same one on the same inputs. Says
/// at which the two first part. `launches` are those of the run in which they differed.
std::string first_difference(const Context& context, const std::vector<LaunchResult>& launches);

}  // namespace clrun
