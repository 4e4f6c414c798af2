find_package(Catch2 REQUIRED)
find_package(Python3 COMPONENTS Interpreter)

file(GLOB unit_tests CONFIGURE_DEPENDS */*_test.cpp)
add_executable(unit_tests unit_main.cpp support.cpp fuzz/readers.cpp ${unit_tests})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(unit_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(unit_tests PRIVATE .)
target_compile_definitions(unit_tests PRIVATE CLRUN_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
# Optimising the tests would take longer than running them does.
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE clrun_check clrun_capture nlohmann_json::nlohmann_json
                      $<IF:$<TARGET_EXISTS:Catch2::Catch2WithMain>,Catch2::Catch2WithMain,Catch2::Catch2>)
if(CLRUN_SANITIZERS)
  # A test marked [long] counts up to a limit, which takes a minute under them.
  set(unit_filter "~[long]")
endif()
add_test(NAME unit COMMAND unit_tests ${unit_filter})
# As in a worker: threads that spin would take the cores from tests that run beside these. AddressSanitizer
# spends a fifth of its time on the past of each allocation.
set_property(TEST unit PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive ASAN_OPTIONS=malloc_context_size=3:quarantine_size_mb=16
                                 CLRUN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/clrun)

if(CLRUN_VIEWER)
  add_library(gl_sharing_layer MODULE cli/gl_sharing_layer.cpp)
  target_link_libraries(gl_sharing_layer PRIVATE OpenCL::OpenCL OpenGL::GL ${CMAKE_DL_LIBS})
endif()

foreach(layer embedded_layer no_doubles_layer)
  add_library(${layer} MODULE cli/${layer}.cpp)
  target_link_libraries(${layer} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
endforeach()

add_executable(bench_launches bench/launches.cpp)
target_link_libraries(bench_launches PRIVATE OpenCL::OpenCL)

# The tests of whole commands need pytest, NumPy and more; ./setup.sh test installs them.
file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS command_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "cli/" name ${name})
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${file})
  set_property(TEST ${name} PROPERTY ENVIRONMENT CLRUN_BUILD=${PROJECT_BINARY_DIR} CLRUN_SANITIZERS=${CLRUN_SANITIZERS}
                                     PYTHONDONTWRITEBYTECODE=1)
endforeach()

# ctest shows no output of a test that passes, so these are listed as skipped where no device or browser can run them.
set_property(TEST cli/page cli/spirv cli/svm PROPERTY SKIP_REGULAR_EXPRESSION "^s+ ")

# With libFuzzer these are programs. Otherwise they are only compiled, so that they stay in step.
foreach(reader job expression npy npz mtx csv)
  if(CLRUN_SANITIZERS MATCHES fuzzer)
    add_executable(fuzz_${reader} fuzz/target.cpp fuzz/readers.cpp)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  elseif(reader STREQUAL job)
    add_library(fuzz_${reader} OBJECT fuzz/target.cpp)
  else()
    continue()
  endif()
  target_compile_definitions(fuzz_${reader} PRIVATE CLRUN_READER=${reader})
  target_include_directories(fuzz_${reader} PRIVATE .)
  target_link_libraries(fuzz_${reader} PRIVATE clrun_job)
endforeach()
