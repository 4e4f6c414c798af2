cmake_minimum_required(VERSION 3.25)
project(clrun VERSION 2.0.0 LANGUAGES CXX)

option(CLRUN_TESTS "Build the tests, which need Catch2" OFF)
option(CLRUN_READER "Build clrun-clang, which needs libclang. A host that is only used through --host can do without." ON)
option(CLRUN_WERROR "Treat warnings as errors" OFF)
set(CLRUN_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(CLI11 2 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
include(src/cmake/find-opencl.cmake)
if(NOT APPLE)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
endif()
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv>=1.44)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
if(CLRUN_READER)
  include(src/cmake/find-libclang.cmake)
endif()

# The window and the cluster program are built where their libraries are found.
if(PROJECT_IS_TOP_LEVEL AND LINUX)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  find_package(OpenGL QUIET)
  find_package(glfw3 3.3 QUIET)
endif()
include(CMakeDependentOption)
cmake_dependent_option(CLRUN_VIEWER "Build the window for --view" ON "glfw3_FOUND;OPENGL_FOUND" OFF)
cmake_dependent_option(CLRUN_MPI "Build clrun-mpi" ON MPI_CXX_FOUND OFF)

add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${CLRUN_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC 12 gives this warning for plain additions of strings (its bug 105329).
endif()
# References must not depend on the processor, so nothing is fused. No code reads errno or the exception flags after
# a math function, and saying so lets those functions vectorise.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
# A char is unsigned on arm64 Linux, and signed in OpenCL C and everywhere else.
add_compile_options(-fsigned-char)
if(WIN32)
  enable_language(RC)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
  # The stack is as large as on Linux, for which the limits of nesting are set.
  add_link_options(-static LINKER:--stack,8388608)
  # What CMake finds for OpenMP needs a DLL.
  set_target_properties(OpenMP::OpenMP_CXX PROPERTIES INTERFACE_LINK_LIBRARIES gomp)
endif()
if(CLRUN_SANITIZERS)
  add_compile_options(-fsanitize=${CLRUN_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CLRUN_SANITIZERS})
endif()

add_subdirectory(src)
add_subdirectory(apps)
include(src/cmake/clrun-jobs.cmake)

# --self-test finds the examples of a build as it does those of an installed copy.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/clrun)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/jobs ${PROJECT_BINARY_DIR}/share/clrun/jobs SYMBOLIC)

if(PROJECT_IS_TOP_LEVEL)
  include(src/cmake/install.cmake)
endif()
if(CLRUN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
