#include "capture/pruning.hpp"

#include <filesystem>

#include "capture/repository.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/limits.hpp"
#include "engine/stored_entry.hpp"
#include "report/formats.hpp"

namespace clrun {

namespace fs = std::filesystem;

void remove_unused(const std::string& folder, Strings entries) {
  Strings files = entries.empty() ? Strings() : Repository().files();
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder))
    files.push_back(file.path().generic_string());
  for (const std::string& file : files) {
    if (!ending_of(file).starts_with(".json")) continue;
    try {
      const FileView text(file, limits::job_bytes);
      // A report names the files that its jobs have read.
      if (is_own_output(text.bytes, true)) continue;
      std::erase_if(entries, [&](const std::string& entry) {
        return text.bytes.find(entry.substr(entry.find('/') + 1)) != std::string_view::npos;
      });
    } catch (const Error&) {
      // Nor can it be read as a job.
    }
  }
  for (const std::string& entry : entries) {
    const std::string path = path_in(folder, entry);
    if (!fs::exists(path) || (entry.starts_with("kernels/") && !is_as_stored(path))) continue;
    fs::remove_all(path);
    std::error_code unless_empty;
    fs::remove(folder_of(path), unless_empty);
  }
}

}  // namespace clrun
