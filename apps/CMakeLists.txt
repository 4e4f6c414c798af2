set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(clrun_command_line STATIC command_line.cpp manual.cpp option_values.cpp)
set_target_properties(clrun_command_line PROPERTIES UNITY_BUILD ON)
clrun_optimise_lightly(clrun_command_line)
target_link_libraries(clrun_command_line PUBLIC clrun_cli PRIVATE CLI11::CLI11)

add_executable(clrun clrun.cpp $<$<BOOL:${WIN32}>:windows.rc>)
target_link_libraries(clrun PRIVATE clrun_command_line clrun_worker)
add_executable(clrun::clrun ALIAS clrun)

if(CLRUN_READER)
  add_executable(clrun-clang clrun_clang.cpp)
  target_link_libraries(clrun-clang PRIVATE clrun_reader)
  add_dependencies(clrun clrun-clang)
endif()

if(LINUX)
  # The layer goes into other programs, which may have another C++ library, so it brings its own and shows none of it.
  add_library(clrun-capture MODULE clrun_layer.cpp)
  set_target_properties(clrun-capture PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(clrun-capture PRIVATE clrun_layer)
  target_link_options(clrun-capture PRIVATE -static-libstdc++ LINKER:--as-needed,--gc-sections,-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/clrun_layer.map)
  add_dependencies(clrun clrun-capture)
endif()

if(CLRUN_VIEWER)
  add_executable(clrun-view clrun_view.cpp)
  target_link_libraries(clrun-view PRIVATE clrun_worker clrun_window)
  add_dependencies(clrun clrun-view)
endif()

if(CLRUN_MPI)
  add_executable(clrun-mpi clrun_mpi.cpp)
  target_link_libraries(clrun-mpi PRIVATE clrun_command_line clrun_mpi)
  add_dependencies(clrun-mpi clrun)
endif()

# With PYTHONPATH=build/python, the Python package runs from the checkout, on this build's program.
set(package ${PROJECT_BINARY_DIR}/python/clrun)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python/clrun python/clrun/*.py)
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/clrun ${package}/bin/clrun SYMBOLIC)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python/clrun/${module} ${package}/${module} SYMBOLIC)
endforeach()
