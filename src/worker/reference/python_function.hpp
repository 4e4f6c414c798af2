#pragma once

#include "worker/reference/external_reference.hpp"
#include "worker/reference/python_process.hpp"

namespace clrun {

/// The first that a PythonServer gets for a function.
JsonValue request_to_load(const reference::Python& function);

std::unique_ptr<ExternalReference> python_function(const reference::Python& function, const Location& location,
                                                   PythonServer& python, const ReferenceOptions& options);

}  // namespace clrun
