#pragma once

#include <string_view>

namespace clrun {

/// "2.0.0"
std::string_view version();

}  // namespace clrun
