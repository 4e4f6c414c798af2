#pragma once

#include "worker/reference/external_reference.hpp"
#include "worker/reference/host_compiler.hpp"

namespace clrun {

/// A C or C++ function. It runs in a process of its own, so it can crash or hang and leave the worker whole.
std::unique_ptr<ExternalReference> c_function(const reference::C& function, const Location& location,
                                              HostCompiler& compiler, const ReferenceOptions& options);

}  // namespace clrun
