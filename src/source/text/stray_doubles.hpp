#pragma once

#include "source/text/source.hpp"

namespace clrun {

/// A note on the first literal without its f that takes part in arithmetic, in a program that never names a double.
std::optional<std::string> stray_double_in(const Source& source);

}  // namespace clrun
