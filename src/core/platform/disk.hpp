#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/platform/descriptor.hpp"
#include "core/platform/system.hpp"

namespace clrun {

struct FileFacts {
  bool is_file = false;
  bool is_folder = false;
  uint64_t size = 0;
  int64_t changed = 0;  ///< In nanoseconds.
  // Together they tell it from all others. Both are 0 if nothing is there.
  uint64_t volume = 0;
  uint64_t number = 0;
  /// The program that has called clrun has handed it over, and it stays as it is.
  bool is_in_memory = false;

  bool operator==(const FileFacts&) const = default;
};

using FileParts = std::initializer_list<std::string_view>;

/// Where the user's files are. For a worker that is its parent. A failure is a std::system_error.
class Disk {
 public:
  Disk() = default;
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  virtual ~Disk() = default;

  virtual FileFacts facts_of(const std::string& path) = 0;
  /// From the root, with every link followed, and with forward slashes. The file need not be there.
  virtual std::string real_path(const std::string& path) = 0;
  /// A plain file for reading, or a folder for path_of().
  virtual Descriptor open(const std::string& path) = 0;
  /// Writes a file as a Draft does.
  virtual void replace(const std::string& path, FileParts parts) = 0;
  /// With the folders above it.
  virtual void make_folder(const std::string& path) = 0;
};

/// The files of this machine, as this process sees them.
Disk& local_disk();

enum class Readers { usual, owner };

/// A file that is put in place at once when it is whole. One that it replaces keeps its mode, and `readers` is for a
/// new one. Where the file system can, the draft has no name, so nothing is left if this process is killed. A device or
/// a pipe is written to as it is.
class Draft {
 public:
  explicit Draft(const std::string& path, Readers readers = Readers::usual);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// For fill_draft(), in this process or another.
  [[nodiscard]] const Descriptor& file() const { return file_; }
  void put_in_place();

 private:
  Descriptor file_;
  std::string target_;  ///< Empty for a device or a pipe.
  std::string name_;
  bool has_name_ = false;
};

void fill_draft(const Descriptor& file, FileParts parts);

/// Makes a folder that only this user can enter, or makes it so if it is there and this user's.
void make_private_folder(const std::string& path);
/// False also if it is not there.
bool is_own(const std::string& path);
bool have_same_owner(const std::string& a, const std::string& b);

std::string temporary_folder();
/// In a worker, it names a folder that is removed after it, and that need not be there yet.
constexpr const char* scratch_variable = "CLRUN_SCRATCH";
/// The system's usual one for this user.
std::string folder_for_caches();
/// One that is always there, and in which users put no files.
constexpr const char* folder_without_headers = is_linux ? "/proc" : is_macos ? "/var/empty" : "/";
/// Whether a file is one of the headers or libraries that come with the system.
bool is_system_file(std::string_view path);

}  // namespace clrun
