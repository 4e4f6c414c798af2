#pragma once

#include <string_view>

// Beside this folder's headers lie the files that suit every system. `posix` is for Linux and macOS, and `elsewhere`
// has the refusals of what only Linux can do.
namespace clrun {

#ifdef _WIN32
constexpr std::string_view system_name = "Windows";
#elif defined(__APPLE__)
constexpr std::string_view system_name = "macOS";
#else
constexpr std::string_view system_name = "Linux";
#endif

constexpr bool is_windows = system_name == "Windows";
constexpr bool is_macos = system_name == "macOS";
constexpr bool is_linux = system_name == "Linux";

/// Of a program's file name.
constexpr const char* program_ending = is_windows ? ".exe" : "";

}  // namespace clrun
