#pragma once

#include "core/base/text.hpp"

namespace clrun {

/// The entries of a capture's store that a job's text names; see Store.
Strings entries_named_in(std::string_view job);

/// Removes those of some entries that no job names, in the capture or elsewhere in the repository. A copy of a kernel
/// that has been edited stays.
void remove_unused(const std::string& folder, Strings entries);

}  // namespace clrun
