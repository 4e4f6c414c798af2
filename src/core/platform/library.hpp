#pragma once

#include <string>

namespace clrun {

/// A function of a shared library, which is loaded for good. Null if either is missing.
void* load_function(const char* library, const char* name);
/// One of a library that this program is linked with, whatever a package has renamed that to.
void* linked_function(const char* name);

/// The file that a library's name means to this process; empty if there is none.
std::string path_of_library(const char* library);

}  // namespace clrun
