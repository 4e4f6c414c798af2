# What `cmake --install` and CPack put where. Nothing installed holds an absolute path, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS clrun EXPORT clrun COMPONENT clrun)
foreach(helper capture clang)
  if(TARGET clrun-${helper})
    install(TARGETS clrun-${helper} DESTINATION lib/clrun COMPONENT clrun)
  endif()
endforeach()
install(DIRECTORY jobs kernels src/job/ DESTINATION share/clrun COMPONENT clrun FILES_MATCHING REGEX "\\.(json|cl|h|py)$")

# A wheel has no more than that, and the clang that preprocesses for the checked copy. auditwheel adds its libraries.
if(SKBUILD)
  file(REAL_PATH ${CLRUN_CLANG} clang)
  install(PROGRAMS ${clang} DESTINATION lib/clrun RENAME clang)
  return()
endif()

# A zip for Windows has the manual too. CLRUN_BRINGS are what clrun-clang and the preprocessor need, and their licences.
if(WIN32)
  install(DIRECTORY docs/ DESTINATION share/doc/clrun)
  install(DIRECTORY ${CLRUN_BRINGS}/ DESTINATION lib/clrun)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_PACKAGE_FILE_NAME clrun-${PROJECT_VERSION}-windows)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
# The rest is made by running clrun.
if(WIN32 OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/clrun.1 ${generated}/clrun ${generated}/_clrun ${generated}/clrun.fish
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND clrun --man > ${generated}/clrun.1
  COMMAND clrun --completion bash > ${generated}/clrun
  COMMAND clrun --completion zsh > ${generated}/_clrun
  COMMAND clrun --completion fish > ${generated}/clrun.fish
  DEPENDS clrun)
add_custom_target(clrun_manual ALL DEPENDS ${generated}/clrun.1)
write_basic_package_version_file(${generated}/clrun-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(EXPORT clrun FILE clrun-targets.cmake NAMESPACE clrun:: DESTINATION share/cmake/clrun COMPONENT clrun)
install(FILES src/cmake/clrun-config.cmake src/cmake/clrun-jobs.cmake ${generated}/clrun-config-version.cmake
        DESTINATION share/cmake/clrun COMPONENT clrun)
install(DIRECTORY docs/ DESTINATION share/doc/clrun COMPONENT clrun)
install(FILES ${generated}/clrun.1 DESTINATION share/man/man1 COMPONENT clrun)
install(FILES ${generated}/clrun DESTINATION share/bash-completion/completions COMPONENT clrun)
install(FILES ${generated}/_clrun DESTINATION share/zsh/vendor-completions COMPONENT clrun)
install(FILES ${generated}/clrun.fish DESTINATION share/fish/vendor_completions.d COMPONENT clrun)
foreach(extra view mpi)
  if(TARGET clrun-${extra})
    install(TARGETS clrun-${extra} COMPONENT ${extra} OPTIONAL) # ./setup.sh builds neither.
  endif()
endforeach()

# Three packages, so that clrun itself pulls in neither OpenGL nor MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clrun maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Build an OpenCL kernel, run it and check its result")
set(CPACK_PACKAGE_DESCRIPTION "A job of a few lines of JSON replaces the host code that testing a kernel takes.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_CLRUN_PACKAGE_NAME clrun)
set(CPACK_DEBIAN_CLRUN_PACKAGE_DEPENDS "clang, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_CLRUN_PACKAGE_RECOMMENDS libopenblas0)
set(CPACK_DEBIAN_CLRUN_PACKAGE_SUGGESTS "clrun-view, clrun-mpi")
set(CPACK_DEBIAN_VIEW_PACKAGE_DEPENDS "clrun (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "clrun (= ${PROJECT_VERSION}), openmpi-bin")
include(CPack)
