#include "platform/library.hpp"

#include <dlfcn.h>

namespace clrun {

void* load_function(const char* library, const char* name) {
  void* loaded = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  return loaded == nullptr ? nullptr : dlsym(loaded, name);
}

}  // namespace clrun
