# clrun_add_jobs(FOLDER [PREFIX text] [OPTIONS option...])
#
# Makes each job under FOLDER a CTest test, named by its path without ".json". A job whose device lacks what it
# requires counts as skipped. OPTIONS, such as --validate, are passed to clrun.
function(clrun_add_jobs folder)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "PREFIX" "OPTIONS")
  get_filename_component(folder "${folder}" ABSOLUTE)
  file(GLOB_RECURSE jobs CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.json")
  list(FILTER jobs EXCLUDE REGEX "(^|/)[_.]")
  if(NOT jobs)
    message(FATAL_ERROR "clrun_add_jobs: there is no job in ${folder}")
  endif()
  foreach(job IN LISTS jobs)
    file(READ "${folder}/${job}" start LIMIT 80)
    if(start MATCHES "\"version\": [0-9]+,[ \r\n]*\"results\"")
      continue() # One of clrun's own reports.
    endif()
    string(REGEX REPLACE "\\.json$" "" name "${given_PREFIX}${job}")
    add_test(NAME "${name}" COMMAND clrun::clrun ${given_OPTIONS} "${folder}/${job}")
    # Exit code 5 also means that there is no device, which must fail, so a skip is known by its words.
    set_tests_properties("${name}" PROPERTIES LABELS clrun SKIP_REGULAR_EXPRESSION "(\nskipped| 0 failed, [0-9]+ skipped)\n$")
  endforeach()
endfunction()
