#include "core/platform/library.hpp"

#include <dlfcn.h>
#include <link.h>

namespace clrun {

void* load_function(const char* library, const char* name) {
  void* loaded = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  return loaded == nullptr ? nullptr : dlsym(loaded, name);
}

void* linked_function(const char* name) { return dlsym(RTLD_DEFAULT, name); }

std::string path_of_library(const char* library) {
  void* const handle = dlopen(library, RTLD_LAZY);
  link_map* loaded = nullptr;
  return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}

}  // namespace clrun
