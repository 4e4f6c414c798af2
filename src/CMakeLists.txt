# Each layer is a library, and the build fails if one includes what it may not.
#   COMPUTES  it loops over buffers, so it is fully optimised; the others would take longer to compile than to run
#   USES      the layers that it may use, and through them theirs
#   STAGES    its subfolders that may use only those before them; the files beside them come last
#   WITHOUT   its subfolders that are layers of their own
#   HIDES     libraries that it keeps to itself
#   HEADERS   a pattern for their headers; the standard ones and fmt's are open to all
function(clrun_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer COMPUTES HEADERS "USES;STAGES;WITHOUT;HIDES")
  set(usable ${layer_USES})
  foreach(used IN LISTS layer_USES)
    list(APPEND usable ${clrun_usable_from_${used}})
  endforeach()
  list(REMOVE_DUPLICATES usable)
  set(clrun_usable_from_${folder} ${usable} PARENT_SCOPE)

  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.hpp)
  foreach(other IN LISTS layer_WITHOUT)
    list(FILTER files EXCLUDE REGEX ^${folder}/${other}/)
  endforeach()
  get_filename_component(name ${folder} NAME)
  set(checked ${CMAKE_CURRENT_BINARY_DIR}/${name}.checked)
  add_custom_command(
    OUTPUT ${checked}
    COMMAND ${CMAKE_COMMAND} -DLAYER=${folder} "-DFILES=${files}" "-DUSES=${usable}" "-DSTAGES=${layer_STAGES}"
            "-DHEADERS=${layer_HEADERS}" -P cmake/check-includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${checked}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${files} cmake/check-includes.cmake
    COMMENT "Checking the includes of ${folder}"
    VERBATIM)

  add_library(clrun_${name} STATIC ${files} ${checked})
  # Most of a small file's compile time goes into the standard headers, so a layer is compiled as one.
  set_target_properties(clrun_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(clrun_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM layer_USES REPLACE "^([a-z]+/)?([a-z]+)$" "clrun_\\2")
  target_link_libraries(clrun_${name} PUBLIC ${layer_USES} fmt::fmt PRIVATE ${layer_HIDES})
  if(NOT layer_COMPUTES)
    clrun_optimise_lightly(clrun_${name})
  elseif(CLRUN_SANITIZERS)
    target_compile_options(clrun_${name} PRIVATE -Og)
  endif()
endfunction()

function(clrun_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-Og>)
endfunction()

# Builds files into a layer, as the text that takes the place of @text@ in `template`.
function(clrun_embed name template)
  foreach(file IN LISTS ARGN)
    file(READ ${file} own)
    string(APPEND text "${own}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  cmake_path(REMOVE_EXTENSION template LAST_ONLY OUTPUT_VARIABLE made)
  configure_file(${template} embedded/${made} @ONLY)
  target_sources(clrun_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded/${made})
endfunction()

set(json HIDES nlohmann_json::nlohmann_json HEADERS nlohmann/.*)
set(opencl HIDES opencl HEADERS CL/.*)

if(WIN32)
  set(other_systems posix linux macos)
elseif(APPLE)
  set(other_systems linux windows)
else()
  set(other_systems macos windows elsewhere)
endif()
clrun_layer(core/platform WITHOUT ${other_systems} HIDES PkgConfig::libuv ${CMAKE_DL_LIBS} HEADERS "(sys/)?[a-z]+.h")
if(WIN32)
  # See windows/utf8_paths.cpp.
  target_link_options(clrun_platform INTERFACE LINKER:--wrap=_ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
endif()
clrun_layer(core/base COMPUTES USES core/platform HIDES $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX> PkgConfig::xxhash HEADERS "omp.h|xxhash.h")
clrun_layer(core/data COMPUTES USES core/base HIDES PNG::PNG PkgConfig::minizip HEADERS "png.h|(un)?zip.h")
clrun_layer(core/protocol USES core/base ${json})
target_compile_definitions(clrun_protocol PRIVATE CLRUN_VERSION="${PROJECT_VERSION}")
clrun_layer(expr COMPUTES USES core/data STAGES syntax ir lower plan run emit)
clrun_layer(job USES expr ${json})
clrun_layer(source USES job core/protocol WITHOUT reader STAGES text tree checked traced widened mutants)
clrun_layer(check COMPUTES USES expr core/protocol STAGES tolerance compare wide diagnose estimate)

clrun_layer(worker/device COMPUTES USES core/data core/protocol ${opencl})
clrun_layer(worker/warps COMPUTES USES source)
clrun_layer(worker USES check worker/warps worker/device WITHOUT device warps window ${json}
            STAGES parent accelerator build fill launch reference checks measure sanitize trace explain profile view remote)

clrun_layer(report USES core/data core/protocol ${json})
clrun_layer(engine USES source report WITHOUT mpi)
clrun_layer(capture/spool USES core/platform)
clrun_layer(capture USES engine capture/spool WITHOUT spool layer ${json})
clrun_layer(cli USES capture ${json})

if(CLRUN_VIEWER)
  clrun_layer(worker/window USES core/protocol HIDES glfw OpenGL::GL HEADERS "GL(FW)?/.*")
endif()
if(CLRUN_MPI)
  clrun_layer(engine/mpi USES engine HIDES MPI::MPI_CXX HEADERS mpi.h)
endif()

clrun_embed(job job/schema.cpp.in job/job.schema.json)
clrun_embed(report report/page_start.cpp.in report/page_start.html)
clrun_embed(worker worker/reference/python_server.cpp.in ${PROJECT_SOURCE_DIR}/apps/python/clrun/_reference_server.py)
set(checked_hooks source/checked/items.cl source/checked/races.cl source/checked/values.cl source/checked/memory.cl)
clrun_embed(source source/checked/hooks.cpp.in source/checked/state.hpp ${checked_hooks})
clrun_embed(source source/traced/hooks.cpp.in source/checked/state.hpp source/traced/events.hpp ${checked_hooks}
            source/traced/hooks.cl)
clrun_embed(source source/widened/hooks.cpp.in source/widened/knobs.hpp source/widened/hooks.cl)

if(CLRUN_READER)
  clrun_layer(source/reader USES source HIDES libclang HEADERS clang-c/.*)
  file(READ ${CLRUN_CLANG_HEADERS}/opencl-c-base.h base)
  file(READ ${CLRUN_CLANG_HEADERS}/opencl-c.h full)
  clrun_embed(reader source/reader/headers.cpp.in)
endif()

if(LINUX)
  clrun_layer(capture/layer USES capture/spool ${opencl})
  # It takes only the files of the platform that it needs, and so no libuv.
  set(for_layer descriptor posix/descriptor posix/wildcards linux/differences linux/shared_file)
  list(TRANSFORM for_layer REPLACE .+ core/platform/\\0.cpp)
  set_source_files_properties(${for_layer} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(clrun_platform clrun_spool clrun_layer PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
