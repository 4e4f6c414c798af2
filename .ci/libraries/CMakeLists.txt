# Builds the libraries that clrun needs for a system that Debian has no packages for. SOURCES holds Debian's sources.
cmake_minimum_required(VERSION 3.25)
project(libraries C CXX)
set(CMAKE_CXX_STANDARD 20)

foreach(name fmtlib libuv1 zlib libpng1.6 minizip xxhash)
  file(GLOB ${name} ${SOURCES}/${name}-*)
endforeach()

# With those macros, zlib and libpng would take it for the Mac OS of the 1990s.
add_compile_options(-w $<$<BOOL:${APPLE}>:-fno-define-target-os-macros>)

set(FMT_INSTALL ON)
add_subdirectory(${fmtlib} fmt)
# fmt 10 checks formats in a way that Clang 20 refuses.
target_compile_definitions(fmt PUBLIC $<$<BOOL:${APPLE}>:FMT_CONSTEVAL=>)

# add_plain(NAME FOLDER SOURCES.. HEADERS..): a static library of C files, which pkg-config knows by NAME.
function(add_plain name folder)
  cmake_parse_arguments(PARSE_ARGV 2 own "" "" "SOURCES;HEADERS")
  list(TRANSFORM own_SOURCES PREPEND ${folder}/)
  list(TRANSFORM own_HEADERS PREPEND ${folder}/)
  file(GLOB sources ${own_SOURCES})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PRIVATE ${zlib} ${CMAKE_CURRENT_BINARY_DIR})
  install(TARGETS ${name})
  install(FILES ${own_HEADERS} TYPE INCLUDE)
endfunction()

function(describe package version libraries)
  file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/pkgconfig/${package}.pc "Name: ${package}\nDescription: -\nVersion: ${version}\n"
       "Cflags: -I${CMAKE_INSTALL_PREFIX}/include\nLibs: -L${CMAKE_INSTALL_PREFIX}/lib ${libraries}\n")
endfunction()

add_plain(z ${zlib} SOURCES adler32.c compress.c crc32.c deflate.c inf*.c trees.c uncompr.c zutil.c HEADERS zlib.h zconf.h)

configure_file(${libpng1.6}/scripts/pnglibconf.h.prebuilt pnglibconf.h COPYONLY)
add_plain(png ${libpng1.6} SOURCES png.c png[egmprsw]*.c pngtrans.c HEADERS png.h pngconf.h)
target_compile_definitions(png PRIVATE PNG_ARM_NEON_OPT=0)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pnglibconf.h TYPE INCLUDE)

add_plain(minizip ${minizip} SOURCES ioapi.c unzip.c zip.c HEADERS ioapi.h unzip.h zip.h)
target_compile_definitions(minizip PRIVATE NOCRYPT NOUNCRYPT $<$<BOOL:${APPLE}>:USE_FILE32API>)
describe(minizip 1.1 "-lminizip -lz")

add_plain(xxhash ${xxhash} SOURCES xxhash.c HEADERS xxhash.h)
describe(libxxhash 0.8 -lxxhash)

add_subdirectory(${libuv1} uv EXCLUDE_FROM_ALL)
set_target_properties(uv_a PROPERTIES EXCLUDE_FROM_ALL OFF)
install(TARGETS uv_a)
install(DIRECTORY ${libuv1}/include/ TYPE INCLUDE)
if(WIN32)
  set(of_system "-lpsapi -luserenv -liphlpapi -lws2_32")
endif()
describe(libuv 1.44 "-luv_a ${of_system}")
