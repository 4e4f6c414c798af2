#include "core/platform/file_watcher.hpp"

#include <filesystem>

#include "core/base/files.hpp"
#include "support.hpp"

namespace clrun::test {

TEST_CASE("a watcher sees a save and a removal, also in a folder that was made again, and no empty file") {
  const TemporaryFolder top;
  const std::string folder = path_in(top.path, "kernels");
  make_folder(folder);
  FileWatcher watcher;
  const std::string file = watcher.watch(path_in(folder, "k.cl"));
  write_file(file, {""});
  CHECK(watcher.changes(60).empty());
  write_file(file, {"one"});
  CHECK(watcher.changes(60) == std::set{file});

  std::filesystem::remove_all(folder);
  CHECK(watcher.changes(60) == std::set{file});
  make_folder(folder);
  for (const char* text : {"second", "the third"}) {
    write_file(file, {text});
    CHECK(watcher.changes(60) == std::set{file});
  }
}

}  // namespace clrun::test
