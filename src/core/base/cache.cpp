#include "core/base/cache.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/platform/disk.hpp"

namespace clrun::cache {
namespace {

namespace fs = std::filesystem;

constexpr size_t default_megabytes = 512;
constexpr size_t disk_block = 4096;
constexpr size_t largest_entry = size_t{1} << 30;
constexpr size_t digest_size = 16;

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", digest_of(bytes)); }

/// A worker may leave it during a build; see Handover.
const fs::path first_working_folder = []() noexcept {
  std::error_code ignored;
  return fs::current_path(ignored);
}();

std::string path_for(std::string_view kind, std::string_view key) {
  return (fs::path(folder()) / kind / digest(key)).generic_string();
}

/// The folder may be one that the user keeps other things in.
bool is_entry(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.find_first_not_of("0123456789abcdef") == (name.ends_with(".tmp") ? digest_size : std::string::npos) &&
         name.size() >= digest_size;
}

size_t limit_of_a_kind() { return environment_size("CLRUN_CACHE_MEGABYTES").value_or(default_megabytes) << 20; }

/// Removes the entries of one kind that have gone unused for longest, if it is over its limit.
void prune(const fs::path& kind_folder) {
  struct Entry {
    fs::file_time_type used;
    size_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  size_t total = 0;
  std::error_code problem;
  for (const fs::directory_entry& file : fs::directory_iterator(kind_folder, problem)) {
    const size_t size = is_entry(file.path()) ? file.file_size(problem) : 0;
    if (size == 0 || problem) continue;
    total += entries.emplace_back(Entry{file.last_write_time(problem), std::max(size, disk_block), file.path()}).size;
  }
  if (total <= limit_of_a_kind()) return;
  std::ranges::sort(entries, {}, &Entry::used);
  for (auto entry = entries.begin(); total > room(); total -= entry++->size) fs::remove(entry->path, problem);
}

}  // namespace

std::string folder() {
  if (const std::string chosen = environment("CLRUN_CACHE_DIR"); !chosen.empty())
    return (first_working_folder / chosen).generic_string();
  const std::string shared = environment("XDG_CACHE_HOME");
  return path_in(shared.empty() ? folder_for_caches() : shared, "clrun");
}

size_t room() { return limit_of_a_kind() / 4 * 3; }

bool has(std::string_view kind, std::string_view key) { return is_own(path_for(kind, key)); }

// An entry is the digest of its value, the whole key and the value. Keys that share a file name stay apart that way.
std::optional<std::string> read(std::string_view kind, std::string_view key) {
  const std::string path = path_for(kind, key);
  // An entry may be machine code, so another user's is not taken.
  if (!is_own(path)) return std::nullopt;
  try {
    const std::string entry = read_file(path, largest_entry);
    if (entry.size() < digest_size + key.size() || entry.compare(digest_size, key.size(), key) != 0)
      return std::nullopt;
    std::string value = entry.substr(digest_size + key.size());
    if (!entry.starts_with(digest(value))) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return value;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write(std::string_view kind, std::string_view key, std::string_view value) {
  const std::string path = path_for(kind, key);
  const size_t limit = limit_of_a_kind();
  if (key.size() + value.size() > limit) return;
  // Looking at every entry costs more than writing one, so it is done about 64 times while `limit` bytes are written.
  // The key's digest draws the lot, so that processes need not share a count.
  if (digest_of(key) % (limit / 64 + 1) < std::max(key.size() + value.size(), disk_block)) prune(folder_of(path));
  try {
    fs::create_directories(folder());
    make_private_folder(folder_of(path));
    Draft draft(path, Readers::owner);
    fill_draft(draft.file(), {digest(value), key, value});
    draft.put_in_place();
  } catch (const std::system_error&) {
    // The next run makes the value again.
  }
}

}  // namespace clrun::cache
