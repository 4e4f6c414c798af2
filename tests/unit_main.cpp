// Catch2 3 brings its own main function; for Catch2 2 this is it.
#if !__has_include(<catch2/catch_test_macros.hpp>)
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>

#endif
