#pragma once

#include "check/compare/prepared_check.hpp"

namespace clrun {

/// The most terms of any sum in a claim that is allowed more error than a typical one of them, or 0. A kernel could
/// drop a term of such a sum and pass.
uint64_t longest_blind_sum(const PreparedCheck& subject);

}  // namespace clrun
