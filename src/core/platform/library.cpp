#include "core/platform/library.hpp"

#include <uv.h>

#include "core/platform/system.hpp"

namespace clrun {

void* load_function(const char* library, const char* name) {
  uv_lib_t loaded{};
  void* function = nullptr;
  if (uv_dlopen(library, &loaded) == 0) uv_dlsym(&loaded, name, &function);
  return function;
}

void* opencl_function(const char* name) {
  // On Linux the program is linked with the loader, which a package may have renamed.
  return load_function(is_windows ? "OpenCL.dll"
                       : is_macos ? "/System/Library/Frameworks/OpenCL.framework/OpenCL"
                                  : nullptr,
                       name);
}

}  // namespace clrun
