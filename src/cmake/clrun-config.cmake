include("${CMAKE_CURRENT_LIST_DIR}/clrun-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/clrun-jobs.cmake")
