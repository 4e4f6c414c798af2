#pragma once

// On Windows and macOS, OpenCL is opened at run time, so that clrun starts without it and builds without its library.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/opencl.h>

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/platform/library.hpp"

namespace clrun {

template <size_t size>
struct FunctionName {
  constexpr FunctionName(const char (&given)[size]) { std::ranges::copy(given, text.begin()); }  // NOLINT: a literal
  std::array<char, size> text{};
};

template <class Function, FunctionName name>
Function& loaded_function() {
  static void* const function = opencl_function(name.text.data());
  if (function == nullptr)
    raise(Status::no_device, "OpenCL is not installed, or lacks {}. Install your GPU vendor's driver.",
          name.text.data());
  return *reinterpret_cast<Function*>(function);
}

}  // namespace clrun

// The build makes this from the headers. It has each function's name as a macro that calls the above.
#if __has_include(<opencl_macros>)
#include <opencl_macros>
#endif
