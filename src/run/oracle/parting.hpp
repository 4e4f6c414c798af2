#pragma once

#include "run/oracle/twin.hpp"

namespace clrun {

/// Runs a case again, and before each launch has its rival make the same one on the same inputs. Says at which the
/// two first part.
std::string first_parting(const Context& context, const Twin& rival);

}  // namespace clrun
