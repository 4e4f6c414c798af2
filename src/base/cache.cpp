#include "base/cache.hpp"

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"

namespace clrun::cache {
namespace {

constexpr size_t largest_entry = size_t{1} << 30;
constexpr size_t digest_size = 16;

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes)); }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string folder() {
  if (std::string chosen = variable("CLRUN_CACHE_DIR"); !chosen.empty()) return chosen;
  const std::string shared = variable("XDG_CACHE_HOME");
  return (shared.empty() ? variable("HOME") + "/.cache" : shared) + "/clrun";
}

std::string path_for(std::string_view kind, std::string_view key) {
  const std::string place = fmt::format("{}/{}", folder(), kind);
  std::error_code ignored;
  std::filesystem::create_directories(place, ignored);
  return fmt::format("{}/{}", place, digest(key));
}

// An entry is the digest of its value, the whole key and the value. Keys that share a file name stay apart that way.
std::optional<std::string> read(std::string_view kind, std::string_view key) {
  const std::string path = path_for(kind, key);
  if (!is_file(path)) return std::nullopt;
  try {
    const std::string entry = read_file(path, largest_entry);
    if (entry.size() < digest_size + key.size() || entry.compare(digest_size, key.size(), key) != 0)
      return std::nullopt;
    std::string value = entry.substr(digest_size + key.size());
    return entry.starts_with(digest(value)) ? std::optional(std::move(value)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write(std::string_view kind, std::string_view key, std::string_view value) {
  try {
    write_file(path_for(kind, key), {digest(value), key, value});
  } catch (const Error&) {
    // The next run makes the value again.
  }
}

}  // namespace clrun::cache
