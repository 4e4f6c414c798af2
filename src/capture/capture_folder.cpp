#include "capture/capture_folder.hpp"

#include <filesystem>

#include "capture/rules_file.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

bool holds_only_rules(const std::string& folder) {
  std::error_code problem;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, problem)) {
    if (entry.path().filename() != rules_name) return false;
  }
  return !problem;
}

}  // namespace

CaptureFolder::CaptureFolder(const std::string& name) {
  namespace fs = std::filesystem;
  std::error_code problem;
  const bool is_in_the_way = fs::exists(name, problem) && !holds_only_rules(name);
  is_new_ = !is_in_the_way && fs::create_directories(name, problem);
  if (!problem) path_ = fs::canonical(name, problem).generic_string();
  // Of two that start at once, only one makes the spool.
  if (!problem && (is_in_the_way || !fs::create_directory(spool(), problem)) && !problem) {
    refuse("{} is there already, and a capture is never written over anything; name a new folder{}", name,
           is_file(path_in(name, rules_name))
               ? fmt::format(", or renew this one: clrun {} --accept -- PROGRAM", shell_quoted(name))
               : "");
  }
  if (problem) refuse("cannot make the folder {}: {}", name, problem.message());
}

CaptureFolder::~CaptureFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(spool(), ignored);
  if (is_new_) std::filesystem::remove(path_, ignored);
}

}  // namespace clrun
