#include "platform/temporary_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "platform/descriptor.hpp"

namespace clrun {

TemporaryFolder::TemporaryFolder()
    : path_(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "clrun-XXXXXX") {
  require_success(mkdtemp(path_.data()) != nullptr, "make a temporary folder");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace clrun
