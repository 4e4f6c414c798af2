#pragma once

#include "check/compare/prepared_check.hpp"

namespace clrun {

/// An error that passes at a glance, beyond the least tolerance.
struct Floor {
  Ref amount = nullptr;  ///< Null if the lane has none.
  double at_most = 0;    ///< Anything wider must be judged, since it may leave its value undecided.
};

/// For each lane. A floor costs about one run and saves most values theirs, so only a costly reference gets one, and
/// only if a sample shows that it adds much.
std::vector<Floor> floors_for(const PreparedCheck& subject);

}  // namespace clrun
