# The target opencl. Only on Linux is it a library: see worker/device/loaded_opencl.hpp.
add_library(opencl INTERFACE)
if(LINUX)
  find_package(OpenCL REQUIRED)
  target_link_libraries(opencl INTERFACE OpenCL::OpenCL)
  return()
endif()

find_path(CLRUN_OPENCL_INCLUDE CL/opencl.hpp REQUIRED)
file(STRINGS ${CLRUN_OPENCL_INCLUDE}/CL/cl.h names REGEX "^cl[A-Z]")
file(STRINGS ${CLRUN_OPENCL_INCLUDE}/CL/cl_gl.h sharing REGEX "^cl[A-Z]")
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]*\\(" names "${names} ${sharing}")
list(TRANSFORM names REPLACE "(.*)\\(" "#define \\1 clrun::loaded_function<decltype(::\\1), \"\\1\">()")
list(JOIN names "\n" macros)
file(CONFIGURE OUTPUT opencl/opencl_macros CONTENT "${macros}\n")
# The C++ bindings ask for it by this name on macOS.
file(CONFIGURE OUTPUT opencl/OpenCL/opencl.h CONTENT "#include <CL/opencl.h>\n")
target_include_directories(opencl SYSTEM INTERFACE ${CLRUN_OPENCL_INCLUDE} ${PROJECT_BINARY_DIR}/opencl)
target_compile_definitions(opencl INTERFACE CLRUN_LOADS_OPENCL)
