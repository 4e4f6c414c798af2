#pragma once

#include "worker/reference/kernel_reference.hpp"

namespace clrun {

/// Runs a case again, and before each launch has the other side of --against make the same one on the same inputs. Says
/// at which the two first differ. `launches` are those of the run in which they differed.
std::string first_difference(const Setup& setup, const KernelReference& other,
                             const std::vector<LaunchResult>& launches);

}  // namespace clrun
