#pragma once

#include "worker/reference/oracle.hpp"

namespace clrun {

std::unique_ptr<Oracle> stored_results(const reference::Files& files, const Location& location);

}  // namespace clrun
