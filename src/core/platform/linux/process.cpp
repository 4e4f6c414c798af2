#include "core/platform/process.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/platform/library.hpp"

namespace clrun {

bool init_collects_orphans() {
  // These keep a container alive, and do nothing else.
  std::string name;
  std::ifstream("/proc/1/comm") >> name;
  if (name == "sleep" || name == "tail" || name == "cat") return false;

  // Any other is believed until it has left a child lying for longer than one that collects now and then would.
  constexpr double patience = 10;
  double uptime = 0;
  std::ifstream("/proc/uptime") >> uptime;
  std::ifstream children("/proc/1/task/1/children");
  for (std::string child, stat; children >> child;) {
    std::getline(std::ifstream("/proc/" + child + "/stat"), stat);
    std::istringstream after_name(stat.substr(stat.rfind(')') + 1));
    const std::vector<std::string> fields{std::istream_iterator<std::string>(after_name), {}};
    constexpr size_t start_time = 19;
    if (fields.size() > start_time && fields[0] == "Z" &&
        uptime - std::stod(fields[start_time]) / static_cast<double>(sysconf(_SC_CLK_TCK)) > patience)
      return false;
  }
  return children.is_open();
}

std::string_view attaching_code() {
  static_assert(Descriptor::first_inherited == 3 && PR_SET_PDEATHSIG == 1 && SIGKILL == 9);
  return R"(long clrun_seek(int, long, int) __asm__("lseek");
char* clrun_map(void*, long, int, int, int, long) __asm__("mmap");
int clrun_control(int, ...) __asm__("prctl");
static char* clrun_attach(void) {
  clrun_control(1, 9L);
  return clrun_map(0, clrun_seek(3, 0, 2), 3, 1, 3, 0);
})";
}

std::string path_of_library(const char* library) {
  void* const handle = dlopen(library, RTLD_LAZY);
  link_map* loaded = nullptr;
  return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}

}  // namespace clrun
