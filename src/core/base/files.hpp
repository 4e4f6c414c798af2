#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/platform/disk.hpp"

// Code that runs in a worker must say on which disk a file of the user's is: `Location::disk()` knows.
namespace clrun {

/// A whole file. One that is missing, unreadable or larger than `limit` is refused by name.
std::string read_file(const std::string& path, size_t limit, Disk& disk = local_disk());

/// A file as read_file gives it, of which only the parts that are looked at are read.
struct FileView {
  FileView(const std::string& path, size_t limit, Disk& disk = local_disk());

  std::string_view bytes;
  std::shared_ptr<const std::byte> pages;  ///< Keeps `bytes` mapped.
};

/// A UTF-8 file, without its byte-order mark and with "\n" for line ends.
std::string read_text(const std::string& path, size_t limit, Disk& disk = local_disk());
/// The same from standard input, which a message calls `name`.
std::string read_input(const std::string& name, size_t limit);

/// `path` is never half-written, and a file that is replaced keeps its mode.
void write_file(const std::string& path, FileParts parts, Disk& disk = local_disk());
/// With the folders above it.
void make_folder(const std::string& path, Disk& disk = local_disk());

/// 0 if it is missing.
uint64_t digest_of_file(const std::string& path, Disk& disk = local_disk());
/// Changes with what any of them holds. One may be missing.
uint64_t digest_of_files(const std::vector<std::string>& paths, Disk& disk = local_disk());

bool is_file(const std::string& path, Disk& disk = local_disk());
bool same_file(const std::string& a, const std::string& b, Disk& disk = local_disk());

/// From the root, with every link followed. The file need not be there.
inline std::string real_path(const std::string& path) { return local_disk().real_path(path); }
/// The path from the root by which a file is known. A link to a file stays itself, since its #includes start beside it.
std::string path_from_root(const std::string& name, Disk& disk = local_disk());
/// `path` as seen from the working folder, where a user wrote it as seen from `folder`.
std::string path_from(const std::string& folder, const std::string& path, Disk& disk = local_disk());

// These look at no disk.
std::string path_in(const std::string& folder, const std::string& name);
/// The folder that holds `path`; empty for the working folder.
std::string folder_of(const std::string& path);
std::string name_of_file(const std::string& path);
/// ".npy" for "X.NPY".
std::string ending_of(const std::string& path);

/// A path in the folder that holds the running program.
std::string beside_program(const std::string& name);
/// Of a part of clrun, which is beside the program in a build, and under lib in an installed copy.
std::string helper_path(const std::string& name);

}  // namespace clrun
