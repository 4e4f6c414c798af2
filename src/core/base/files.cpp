#include "core/base/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/memory.hpp"
#include "core/base/text.hpp"
#include "core/platform/own_files.hpp"
#include "core/platform/pages.hpp"
#include "core/platform/process.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

size_t size_within(const std::string& path, size_t limit) {
  std::error_code problem;
  const size_t size = fs::file_size(path, problem);
  if (problem) refuse("cannot read {}: {}", path, problem.message());
  if (size > limit) refuse("{} holds {}; the limit is {}", path, bytes_text(size), bytes_text(limit));
  return size;
}

}  // namespace

FileView::FileView(const std::string& path, size_t limit) {
  const size_t size = size_within(path, limit);
  pages_ = map_file(path, size);
  if (!pages_) refuse("cannot read {}: {}", path, std::strerror(errno));
  bytes = {reinterpret_cast<const char*>(pages_.get()), size};
}

std::string read_file(const std::string& path, size_t limit) {
  const size_t size = size_within(path, limit);
  require_memory(size);
  const File file(std::fopen(path.c_str(), "rbe"));
  std::string bytes(size, '\0');
  if (file) bytes.resize(std::fread(bytes.data(), 1, size, file.get()));
  if (!file || std::ferror(file.get()) != 0) refuse("cannot read {}: {}", path, std::strerror(errno));
  return bytes;
}

std::string read_text(const std::string& path, size_t limit) {
  std::string text = read_file(path, limit);
  if (text.find('\0') != std::string::npos) refuse("{} is not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
  size_t kept = 0;
  for (size_t i = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

void write_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  try {
    replace_file(path, parts, Readers::usual);
  } catch (const std::system_error& error) {
    raise(Status::error, "cannot write {}: {}", path, error.code().message());
  }
}

uint64_t digest_of_files(const std::vector<std::string>& paths) {
  uint64_t digest = 0;
  for (const std::string& path : paths)
    digest = mix(mix(digest, path), is_file(path) ? digest_of(FileView(path, SIZE_MAX).bytes) : 0);
  return digest;
}

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored);
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path.empty() ? "." : path), ignored);
}

std::string path_from_root(const std::string& name) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(name, ignored);
  return fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename();
}

std::string folder_of(const std::string& path) { return fs::path(path).parent_path().string(); }

std::string path_from(const std::string& folder, const std::string& path) {
  std::string slashed = path;
  std::ranges::replace(slashed, '\\', '/');
  const fs::path joined = fs::path(folder) / slashed;
  // "jobs/../kernels" reads better as "kernels", but is another place if jobs is a link.
  const fs::path shorter = joined.lexically_normal();
  std::error_code ignored;
  return (fs::weakly_canonical(fs::absolute(joined), ignored) == fs::weakly_canonical(fs::absolute(shorter), ignored)
              ? shorter
              : joined)
      .string();
}

std::string program_folder() { return folder_of(own_path()); }

std::string ending_of(const std::string& path) { return lowercase(fs::path(path).extension().string()); }

}  // namespace clrun
