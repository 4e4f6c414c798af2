#include "core/base/files.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/memory.hpp"
#include "core/base/text.hpp"
#include "core/platform/pages.hpp"
#include "core/platform/process.hpp"
#include "core/platform/streams.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

/// Calls `read` with the open file and its size.
auto reading(const std::string& path, size_t limit, Disk& disk, const auto& read) {
  try {
    const Descriptor file = disk.open(path);
    if (const FileFacts facts = disk.facts_of(path); !facts.is_file)
      refuse("cannot read {}: {}", path, facts.is_folder ? "Is a directory" : "it is not a plain file");
    const size_t size = size_of(file);
    if (size > limit) refuse("{} holds {}; the limit is {}", path, bytes_text(size), bytes_text(limit));
    return read(file, size);
  } catch (const std::system_error& error) {
    refuse("cannot read {}: {}", path, error.code().message());
  }
}

std::string as_text(std::string text, const std::string& path) {
  if (text.find('\0') != std::string::npos) refuse("{} is not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
  size_t kept = 0;
  for (size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

}  // namespace

FileView::FileView(const std::string& path, size_t limit, Disk& disk) {
  reading(path, limit, disk, [&](const Descriptor& file, size_t size) {
    pages = map_file(file, size);
    bytes = {reinterpret_cast<const char*>(pages.get()), size};
  });
}

std::string read_file(const std::string& path, size_t limit, Disk& disk) {
  return reading(path, limit, disk, [](const Descriptor& file, size_t size) {
    require_memory(size);
    return contents_of(file);
  });
}

std::string read_text(const std::string& path, size_t limit, Disk& disk) {
  return as_text(read_file(path, limit, disk), path);
}

std::string read_input(const std::string& name, size_t limit) {
  std::string bytes = read_standard_input(limit + 1);
  if (bytes.size() > limit) refuse("{} holds more than {}, the limit", name, bytes_text(limit));
  return as_text(std::move(bytes), name);
}

void write_file(const std::string& path, FileParts parts, Disk& disk) {
  try {
    disk.replace(path, parts);
  } catch (const std::system_error& error) {
    raise(Status::error, "cannot write {}: {}", path, error.code().message());
  }
}

void make_folder(const std::string& path, Disk& disk) {
  try {
    disk.make_folder(path);
  } catch (const std::system_error& error) {
    raise(Status::error, "cannot write {}: {}", path, error.code().message());
  }
}

uint64_t digest_of_file(const std::string& path, Disk& disk) {
  return is_file(path, disk) ? digest_of(FileView(path, SIZE_MAX, disk).bytes) : 0;
}

uint64_t digest_of_files(const std::vector<std::string>& paths, Disk& disk) {
  uint64_t digest = 0;
  for (const std::string& path : paths) digest = mix(mix(digest, path), digest_of_file(path, disk));
  return digest;
}

bool is_file(const std::string& path, Disk& disk) { return disk.facts_of(path).is_file; }

bool same_file(const std::string& a, const std::string& b, Disk& disk) {
  const FileFacts first = disk.facts_of(a);
  const FileFacts second = disk.facts_of(b);
  return (first.is_file || first.is_folder) && first.volume == second.volume && first.number == second.number;
}

std::string path_from_root(const std::string& name, Disk& disk) {
  return path_in(disk.real_path(folder_of(name)), name_of_file(name));
}

std::string path_from(const std::string& folder, const std::string& path, Disk& disk) {
  std::string slashed = path;
  std::ranges::replace(slashed, '\\', '/');
  const std::string joined = path_in(folder, slashed);
  // "jobs/../kernels" reads better as "kernels", but is another place if jobs is a link.
  const std::string shorter = fs::path(joined).lexically_normal().generic_string();
  return joined.find("..") == std::string::npos || disk.real_path(joined) == disk.real_path(shorter) ? shorter : joined;
}

std::string path_in(const std::string& folder, const std::string& name) {
  return (fs::path(folder) / name).generic_string();
}

std::string folder_of(const std::string& path) { return fs::path(path).parent_path().generic_string(); }

std::string name_of_file(const std::string& path) { return fs::path(path).filename().string(); }

std::string beside_program(const std::string& name) { return path_in(folder_of(own_path()), name); }

std::string helper_path(const std::string& name) {
  const std::string built = beside_program(name);
  return is_file(built) ? built : beside_program("../lib/clrun/" + name);
}

std::string ending_of(const std::string& path) { return lowercase(fs::path(path).extension().string()); }

}  // namespace clrun
