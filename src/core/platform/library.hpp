#pragma once

#include <string>

namespace clrun {

/// A function of a shared library, which is loaded for good. Null if either is missing.
void* load_function(const char* library, const char* name);
/// One of the system's OpenCL.
void* opencl_function(const char* name);

/// The file that a library's name means to this process; empty if there is none.
std::string path_of_library(const char* library);

}  // namespace clrun
