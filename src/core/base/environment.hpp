#pragma once

#include <optional>
#include <string>

namespace clrun {

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

/// Nothing if it is empty. What is no whole number below 2^32 is refused.
std::optional<size_t> environment_size(const char* name);

}  // namespace clrun
