#include "core/base/scratch.hpp"

#include <filesystem>
#include <random>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/platform/disk.hpp"

namespace clrun {

ScratchFolder::ScratchFolder() {
  std::random_device source;
  path_ = path_in(temporary_folder(), fmt::format("clrun-{:016x}", std::uniform_int_distribution<uint64_t>()(source)));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::variable() const { return fmt::format("{}={}", scratch_variable, path_); }

std::string ScratchFolder::make() const {
  make_private_folder(path_);
  return path_;
}

std::string scratch_folder(const std::string& name) {
  const std::string top = environment(scratch_variable);
  invariant(!top.empty(), "only a worker has scratch files");
  const std::string path = path_in(top, name);
  make_private_folder(top);
  make_private_folder(path);
  return path;
}

}  // namespace clrun
