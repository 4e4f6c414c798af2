# libclang, with its own OpenCL headers. It is taken from beside the `clang` program, so that all are of one version.
find_program(CLRUN_CLANG clang REQUIRED)
execute_process(COMMAND ${CLRUN_CLANG} -print-resource-dir OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
find_path(CLRUN_CLANG_HEADERS opencl-c-base.h HINTS ${resources}/include REQUIRED)
find_path(CLRUN_LIBCLANG_INCLUDE clang-c/Index.h HINTS ${resources}/../../../include REQUIRED)
find_library(CLRUN_LIBCLANG clang HINTS ${resources}/../.. REQUIRED)
file(REAL_PATH ${CLRUN_LIBCLANG} library)
add_library(libclang UNKNOWN IMPORTED)
set_target_properties(libclang PROPERTIES IMPORTED_LOCATION ${library} INTERFACE_INCLUDE_DIRECTORIES ${CLRUN_LIBCLANG_INCLUDE})
