#pragma once

#include "worker/reference/oracle.hpp"
#include "worker/reference/python_process.hpp"

namespace clrun {

std::unique_ptr<Oracle> python_function(const reference::Python& function, const Location& location,
                                        PythonProcess& python);

}  // namespace clrun
