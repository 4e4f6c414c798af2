#pragma once

#include "worker/reference/external_reference.hpp"

namespace clrun {

std::unique_ptr<ExternalReference> stored_results(const reference::Files& files, const Location& location);

}  // namespace clrun
