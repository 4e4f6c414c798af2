#pragma once

#include "worker/launch/session.hpp"

namespace clrun {

/// The range's own, or the one that the driver chooses for it.
Shape local_size_of(const NdRange& range, Session& session);

}  // namespace clrun
