#include "capture/repository.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "capture/rules_file.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/limits.hpp"
#include "core/base/subprocess.hpp"
#include "source/text/c_text.hpp"

namespace clrun {
namespace {

namespace fs = std::filesystem;

/// Less than this may stand in a program by chance. In a file that is not named as OpenCL C is, more may.
constexpr size_t shortest_gist = 12;
constexpr size_t shortest_of_any_file = 48;
constexpr size_t largest_source = 8 << 20;

std::optional<Strings> files_known_to_git() {
  constexpr double seconds = 60;
  try {
    const Completed top = run_program({"git", "rev-parse", "--show-toplevel"}, {}, seconds);
    if (!top.succeeded()) return std::nullopt;
    const std::string root = real_path(top.output.substr(0, top.output.size() - 1));
    Strings files;
    for (const char* which : {"--recurse-submodules", "--others"}) {
      const std::string names =
          run_program({"git", "ls-files", "-z", "--exclude-standard", which}, {root}, seconds).output;
      for (const std::string_view name : split(names, '\0')) {
        if (!name.empty()) files.push_back(path_in(root, std::string(name)));
      }
    }
    return files;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

/// The nearest first, since that folder may be a home or the root.
Strings files_under_working_folder() {
  constexpr size_t most_entries = 20'000;
  Strings files;
  std::deque<fs::path> folders{real_path(".")};
  std::error_code ignored;
  for (size_t seen = 0; !folders.empty() && seen < most_entries; folders.pop_front()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folders.front(), ignored)) {
      ++seen;
      if (entry.path().filename().string().starts_with('.') || entry.is_symlink(ignored)) continue;
      if (entry.is_directory(ignored) && !contains({"/proc", "/sys", "/dev"}, entry.path().string()))
        folders.push_back(entry.path().generic_string());
      if (entry.is_regular_file(ignored)) files.push_back(entry.path().generic_string());
    }
  }
  return files;
}

/// `offsets` gets where each character has stood.
std::string gist_of(std::string_view text, std::vector<size_t>* offsets = nullptr) {
  std::string gist;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::max(at + 1, text[at] == '/' || text[at] == '"' ? skip_comment_or_literal(text, at) : at);
    const bool is_comment = text[at] == '/' && end > at + 1;
    for (; !is_comment && at < end; ++at) {
      if (static_cast<unsigned char>(text[at]) <= ' ' || text[at] == '\\') continue;
      gist += text[at];
      if (offsets != nullptr) offsets->push_back(at);
    }
    at = end;
  }
  return gist;
}

bool is_named_as_opencl(const std::string& path) {
  return contains({".cl", ".clh", ".ocl", ".opencl"}, ending_of(path));
}

bool is_capture(const fs::path& folder) {
  std::error_code ignored;
  // Release 1.1 has written no rules, and has numbered its jobs.
  const auto is_sign = [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename().generic_string();
    return name == rules_name || (name.starts_with("000") && name.ends_with(".json"));
  };
  const fs::directory_iterator entries(folder, ignored);
  return std::any_of(begin(entries), end(entries), is_sign);
}

/// Of files with the same text, the lowest is most likely the one that people edit.
auto rank_of(const std::string& path) {
  bool is_derived = false;
  for (fs::path folder = fs::path(path).parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    const std::string name = lowercase(folder.filename().string());
    is_derived |= is_file((folder / "CMakeCache.txt").string()) || name.starts_with("build") ||
                  name.starts_with("backup") ||
                  contains({"bin", "dist", "install", "old", "out", "site-packages", "target"}, name);
    if (folder == real_path(".")) break;
  }
  return std::tuple(!is_named_as_opencl(path), is_derived, path.size(), path);
}

/// #line changes nothing but messages.
bool says_nothing(std::string_view text) {
  std::string rest;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).starts_with("#line")) rest.append(line).push_back('\n');
  }
  return gist_of(rest).empty();
}

}  // namespace

const Strings& Repository::files() {
  if (!files_) {
    files_ = files_known_to_git();
    if (!files_) files_ = files_under_working_folder();
    std::ranges::sort(*files_);
  }
  return *files_;
}

bool Repository::is_original(const std::string& path) const {
  for (fs::path folder = fs::path(path).parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (contains({"kernels", "data"}, folder.filename().string()) && is_capture(folder.parent_path())) return false;
  }
  const FileFacts facts = local_disk().facts_of(path);
  return facts.is_file && facts.changed <= since_;
}

bool Repository::has(const std::string& path) { return std::ranges::binary_search(files(), path) && is_original(path); }

void Repository::read_gists() {
  gists_.emplace();
  for (const std::string& path : files()) {
    try {
      if (FileView(path, largest_source).bytes.find('\0') != std::string_view::npos) continue;
      std::string text = read_text(path, largest_source);
      unwrap_raw_strings(text);
      const std::string gist = gist_of(text);
      if (gist.size() >= (is_named_as_opencl(path) || ending_of(path) == ".h" ? shortest_gist : shortest_of_any_file))
        gists_->emplace(gist.substr(0, shortest_gist), Gist{path, gist.size(), digest_of(gist)});
    } catch (const Error&) {
      // What cannot be read is no source.
    }
  }
}

std::pair<Strings, size_t> Repository::files_at_start_of(std::string_view gist) {
  Strings paths;
  size_t longest = 0;
  for (auto [each, end] = gists_->equal_range(std::string(gist.substr(0, shortest_gist))); each != end; ++each) {
    const Gist& file = each->second;
    if (file.size < longest || file.size > gist.size() || digest_of(gist.substr(0, file.size)) != file.digest ||
        !is_original(file.path))
      continue;
    if (std::exchange(longest, file.size) < file.size) paths.clear();
    paths.push_back(file.path);
  }
  std::ranges::sort(paths, {}, rank_of);
  return {paths, longest};
}

std::vector<Repository::Piece> Repository::pieces_of(const std::string& text) {
  if (!gists_) read_gists();
  std::vector<size_t> offsets;
  const std::string gist = gist_of(text, &offsets);
  std::vector<Piece> pieces;
  size_t done = 0;
  const auto add_rest_before = [&](size_t end) {
    if (std::string rest = text.substr(done, end - done); !says_nothing(rest)) pieces.push_back({std::move(rest), ""});
  };
  for (size_t at = 0; at < gist.size(); ++at) {
    if (offsets[at] > 0 && is_name_character(text[offsets[at] - 1])) continue;
    const auto [paths, size] = files_at_start_of(std::string_view(gist).substr(at));
    if (paths.empty()) continue;
    add_rest_before(offsets[at]);
    done = offsets[at + size - 1] + 1;
    pieces.push_back({text.substr(offsets[at], done - offsets[at]), paths[0], {paths.begin() + 1, paths.end()}});
    at += size - 1;
  }
  add_rest_before(text.size());
  return pieces;
}

std::string Repository::file_with(std::string_view bytes, std::string_view ending) {
  Strings paths;
  std::ranges::copy_if(files(), std::back_inserter(paths), [&](const std::string& path) {
    return ending_of(path) == ending && is_original(path) && FileView(path, limits::buffer_bytes).bytes == bytes;
  });
  return paths.empty() ? "" : std::ranges::min(paths, {}, rank_of);
}

}  // namespace clrun
