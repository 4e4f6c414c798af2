#pragma once

#include "job/job.hpp"

namespace clrun {

/// A program for this machine, and the files that it was made from.
struct HostProgram {
  std::string executable;
  Strings files;
};

/// Builds a C or C++ reference with the system's compiler, or takes it from the cache. `callers` are texts with a main
/// function, to follow the user's file; the first that compiles is used.
HostProgram build_for_host(const reference::C& reference, const Strings& callers, bool uses_cache, double seconds);

bool is_cpp(const std::string& path);

}  // namespace clrun
