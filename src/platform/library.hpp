#pragma once

namespace clrun {

/// A function of a shared library, which is loaded for good. Null if either is missing.
void* load_function(const char* library, const char* name);

}  // namespace clrun
