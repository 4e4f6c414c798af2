#include "engine/stored_entry.hpp"

#include <filesystem>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/limits.hpp"

namespace clrun {

namespace fs = std::filesystem;

uint64_t digest_in_entry(const std::string& ending, std::string_view head, std::string_view body) {
  // File managers and editors leave hidden files.
  if (ending.find("/.") != std::string::npos) return 0;
  const uint64_t start = mix(mix(0, ending), head);
  if (contains({"", ".npy", ".spv", ".bin"}, ending)) return mix(start, digest_of(body));
  std::string text;
  for (const std::string_view line : split(body, '\n')) {
    if (!trim(line).empty()) text.append(trim(line)).push_back('\n');
  }
  return mix(start, digest_of(text));
}

std::string digest_text(uint64_t digest) { return fmt::format("{:016x}", digest); }

bool is_as_stored(const std::string& path) {
  const auto digest_at = [](const std::string& file, const std::string& ending) {
    return digest_in_entry(ending, "", read_file(file, limits::buffer_bytes));
  };
  if (!fs::is_directory(path))
    return fs::path(path).stem().string().ends_with(digest_text(digest_at(path, ending_of(path))));
  uint64_t digest = 0;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(path)) {
    if (file.is_regular_file())
      digest += digest_at(file.path().string(), file.path().generic_string().substr(path.size()));
  }
  return path.ends_with(digest_text(digest));
}

void require_captured_source(const Job& job) {
  if (!job.captured) return;
  std::vector<BuildSpec> units = job.captured->program.linked;
  units.push_back(job.captured->program);
  for (const BuildSpec& unit : units) {
    if (unit.sources.empty() || ending_of(unit.sources[0].path) != ".src") continue;
    const Path& source = unit.sources[0];
    const std::string entry = source.path.ends_with("main.src") ? folder_of(source.path) : source.path;
    if (!source.location.blame([&] { return is_as_stored(entry); }))
      source.location.refuse("{} must stay as it was captured, and has been edited; restore it, or {}", entry,
                             renewal_text(job));
  }
}

}  // namespace clrun
