#pragma once

#include "worker/launch/launcher.hpp"
#include "worker/launch/session.hpp"
#include "worker/sanitize/groups.hpp"

namespace clrun {

/// The work-groups in which a copy runs. If `are_true`, their size is the range's own or the one that the driver
/// chooses for it. Otherwise it is made up, and at most `usual_size`.
Groups groups_for_copy(const ReadyLaunch& launch, bool are_true, size_t usual_size, Session& session);

}  // namespace clrun
