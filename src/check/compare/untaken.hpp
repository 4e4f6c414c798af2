#pragma once

#include "check/compare/prepared_check.hpp"

namespace clrun {

/// The branches of a check's reference that no element takes, each with its place. A kernel could do anything there.
Strings untaken_branches(const PreparedCheck& subject);

}  // namespace clrun
