#pragma once

#include "run/oracle/oracle.hpp"
#include "run/oracle/python_process.hpp"

namespace clrun {

std::unique_ptr<Oracle> python_function(const reference::Python& function, const Location& location,
                                        PythonProcess& python);

}  // namespace clrun
