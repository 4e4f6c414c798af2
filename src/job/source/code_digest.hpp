#pragma once

#include "job/source/source.hpp"

namespace clrun {

/// The same for two programs that differ only in their comments, their spacing, the names of their files, or macros
/// that they never use.
uint64_t digest_of_code(const Source& source);

}  // namespace clrun
