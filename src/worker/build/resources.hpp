#pragma once

#include "worker/device/program.hpp"

namespace clrun {

/// What a driver tells of the kernel `name`, with its present arguments, by its queries and in its build log.
Resources resources_of(const Kernel& kernel, const Quirks& quirks, const std::string& name, std::string_view log);

}  // namespace clrun
