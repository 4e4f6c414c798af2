# Each folder is a library, and the build fails if one includes what it may not.
#   USES     the layers that it may use, and through them theirs
#   STAGES   its subfolders that may use only those before them
#   HIDES    libraries that it keeps to itself
#   HEADERS  a pattern for their headers; the standard ones and fmt's are open to all
function(clrun_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "HEADERS" "USES;STAGES;HIDES")
  set(usable ${layer_USES})
  foreach(used IN LISTS layer_USES)
    list(APPEND usable ${clrun_usable_from_${used}})
  endforeach()
  list(REMOVE_DUPLICATES usable)
  set(clrun_usable_from_${name} ${usable} PARENT_SCOPE)

  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.hpp)
  set(checked ${CMAKE_CURRENT_BINARY_DIR}/${name}.checked)
  add_custom_command(
    OUTPUT ${checked}
    COMMAND ${CMAKE_COMMAND} -DLAYER=${name} "-DUSES=${usable}" "-DSTAGES=${layer_STAGES}" "-DHEADERS=${layer_HEADERS}"
            -P cmake/check-includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${checked}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${files} cmake/check-includes.cmake
    COMMENT "Checking the includes of ${name}"
    VERBATIM)

  add_library(clrun_${name} STATIC ${files} ${checked})
  # Most of a small file's compile time goes into the standard headers, so files are compiled several at a time.
  set_target_properties(clrun_${name} PROPERTIES UNITY_BUILD ON)
  target_include_directories(clrun_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM layer_USES PREPEND clrun_)
  target_link_libraries(clrun_${name} PUBLIC ${layer_USES} fmt::fmt PRIVATE ${layer_HIDES})
endfunction()

clrun_layer(platform HIDES ${CMAKE_DL_LIBS} HEADERS "(sys/)?[a-z]+.h")
clrun_layer(base USES platform HIDES OpenMP::OpenMP_CXX HEADERS omp.h)
clrun_layer(data USES base HIDES PNG::PNG ZLIB::ZLIB HEADERS "png.h|zlib.h")
clrun_layer(expr USES data STAGES syntax ir lower plan run emit)
clrun_layer(job USES expr HIDES nlohmann_json::nlohmann_json HEADERS nlohmann/.*)
clrun_layer(protocol USES base HIDES nlohmann_json::nlohmann_json HEADERS nlohmann/.*)
clrun_layer(check USES expr protocol STAGES allowance compare diagnose)
clrun_layer(device USES data protocol HIDES OpenCL::OpenCL HEADERS CL/.*)
clrun_layer(run USES check device job STAGES buffers case)
clrun_layer(pool USES protocol)
clrun_layer(report USES data protocol)
clrun_layer(clang USES job protocol)
clrun_layer(faults USES clang)
clrun_layer(engine USES faults pool report)
clrun_layer(spool USES platform)
clrun_layer(layer USES spool HIDES OpenCL::OpenCL HEADERS CL/.*)
clrun_layer(capture USES clang pool spool)
clrun_layer(cli USES capture engine)

# Optimising the others under sanitizers would take longer than their tests do.
if(CLRUN_SANITIZERS)
  foreach(layer base data expr check)
    target_compile_options(clrun_${layer} PRIVATE -Og)
  endforeach()
endif()

# These go into a shared library too.
set_target_properties(clrun_platform clrun_spool clrun_layer PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(READ job/job.schema.json schema)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS job/job.schema.json)
configure_file(job/schema.cpp.in schema.cpp @ONLY)
target_sources(clrun_job PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/schema.cpp)

file(READ run/oracle/python_server.py python_server)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS run/oracle/python_server.py)
configure_file(run/oracle/python_server.cpp.in python_server.cpp @ONLY)
target_sources(clrun_run PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/python_server.cpp)

if(CLRUN_VIEWER)
  clrun_layer(window USES protocol HIDES glfw OpenGL::GL HEADERS "GL(FW)?/.*")
endif()
if(CLRUN_MPI)
  clrun_layer(cluster USES pool HIDES MPI::MPI_CXX HEADERS mpi.h)
endif()
