#pragma once

#include <optional>
#include <string>

#include "core/base/text.hpp"

namespace clrun {

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

/// Those of some NAME=value that the user has not given a value.
Strings unless_set(Strings variables);

/// Nothing if it is empty. What is no whole number below 2^32 is refused.
std::optional<size_t> environment_size(const char* name);

}  // namespace clrun
