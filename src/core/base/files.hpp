#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clrun {

/// A whole file. One that is missing, unreadable or larger than `limit` is refused by name.
std::string read_file(const std::string& path, size_t limit);

/// A file as read_file gives it, of which only the parts that are looked at are read.
struct FileView {
  FileView(const std::string& path, size_t limit);

  std::string_view bytes;

 private:
  std::shared_ptr<const std::byte> pages_;
};

/// A UTF-8 file, without its byte-order mark and with "\n" for line ends.
std::string read_text(const std::string& path, size_t limit);

/// `path` is never half-written, and a file that is replaced keeps its mode.
void write_file(const std::string& path, std::initializer_list<std::string_view> parts);

/// Changes with what any of them holds. One may be missing.
uint64_t digest_of_files(const std::vector<std::string>& paths);

bool is_file(const std::string& path);
bool same_file(const std::string& a, const std::string& b);
/// From the root, with every link followed. The file need not be there.
std::string real_path(const std::string& path);

/// The path from the root by which a file is known. A link to a file stays itself, since its #includes start beside it.
std::string path_from_root(const std::string& name);

/// The folder that holds `path`; empty for the working folder.
std::string folder_of(const std::string& path);
/// `path` as seen from the working folder, where it was written as seen from `folder`.
std::string path_from(const std::string& folder, const std::string& path);
/// The folder that holds the running program.
std::string program_folder();

/// ".npy" for "X.NPY".
std::string ending_of(const std::string& path);

}  // namespace clrun
