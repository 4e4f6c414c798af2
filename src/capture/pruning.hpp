#pragma once

#include "core/base/text.hpp"

namespace clrun {

/// Removes those of some entries of a CaptureStore that no job names, in the capture or elsewhere in the repository. A
/// copy of a kernel that has been edited stays.
void remove_unused(const std::string& folder, Strings entries);

}  // namespace clrun
