#include "core/platform/disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "core/platform/own_disk.hpp"
#include "core/platform/posix/differences.hpp"

namespace clrun {
namespace {

void write_all(const Descriptor& file, FileParts parts) {
  for (std::string_view rest : parts) {
    while (!rest.empty()) {
      const ssize_t written = write(file.get(), rest.data(), rest.size());
      if (written < 0 && errno == EINTR) continue;
      require_success(written >= 0, "write");
      rest.remove_prefix(static_cast<size_t>(written));
    }
  }
}

class LocalDisk : public OwnDisk {
 public:
  FileFacts facts_of(const std::string& path) override {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {};
    return {S_ISREG(status.st_mode),
            S_ISDIR(status.st_mode),
            static_cast<uint64_t>(status.st_size),
            nanoseconds_of_change(status),
            static_cast<uint64_t>(status.st_dev),
            status.st_ino};
  }

  std::string real_path(const std::string& path) override {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path.empty() ? "." : path, ignored), ignored);
  }

  Descriptor open(const std::string& path) override {
    Descriptor file(::open(path.c_str(), (facts_of(path).is_file ? O_RDONLY : without_opening) | O_CLOEXEC));
    require_success(static_cast<bool>(file), "open");
    return file;
  }
};

}  // namespace

Disk& local_disk() {
  static LocalDisk disk;
  return disk;
}

Draft::Draft(const std::string& path, Readers readers) {
  struct stat old {};
  const bool replaces = stat(path.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) {
    file_ = local_disk().open(path);
    return;
  }
  require_success(!replaces || access(path.c_str(), W_OK) == 0, "write");
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  static std::atomic<uint64_t> drafts = 0;
  target_ = target;
  name_ = target_ + "." + std::to_string(getpid()) + "-" + std::to_string(drafts++) + ".tmp";
  const mode_t mode = replaces || readers == Readers::owner ? 0600 : 0666;
  unlink(name_.c_str());
  file_ = unnamed_file_in(target.parent_path(), mode);
  has_name_ = !file_;
  if (has_name_) file_ = Descriptor(open(name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  require_success(static_cast<bool>(file_), "open");
  if (!replaces) return;
  // Only root can keep another's file theirs. In another group, the old group's rights would go to strangers.
  const bool keeps_group =
      fchown(file_.get(), old.st_uid, old.st_gid) == 0 || fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(file_.get(), static_cast<mode_t>(old.st_mode & (keeps_group ? 0777U : 0707U)));
}

Draft::~Draft() {
  if (has_name_) unlink(name_.c_str());
}

void Draft::put_in_place() {
  if (target_.empty()) return;
  has_name_ = has_name_ || linkat(AT_FDCWD, path_of(file_).c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  require_success(has_name_ && rename(name_.c_str(), target_.c_str()) == 0, "rename");
  has_name_ = false;
}

void fill_draft(const Descriptor& file, FileParts parts) {
  if ((fcntl(file.get(), F_GETFL) & O_ACCMODE) != O_RDONLY) return write_all(file, parts);
  // It is the writer that waits for a pipe's reader.
  const Descriptor opened(open(path_of(file).c_str(), O_WRONLY | O_CLOEXEC));
  require_success(static_cast<bool>(opened), "open");
  write_all(opened, parts);
}

void make_private_folder(const std::string& path) {
  const bool is_made =
      mkdir(path.c_str(), 0700) == 0 || (errno == EEXIST && is_own(path) && chmod(path.c_str(), 0700) == 0);
  require_success(is_made, ("make the folder " + path).c_str());
}

bool is_own(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

bool have_same_owner(const std::string& a, const std::string& b) {
  struct stat first {};
  struct stat second {};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 && first.st_uid == second.st_uid;
}

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return local_disk().real_path(chosen == nullptr || *chosen == 0 ? "/tmp" : chosen);
}

std::string folder_for_caches() {
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home == nullptr ? "" : home) / (is_macos ? "Library/Caches" : ".cache");
}

bool is_system_file(std::string_view path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/");
}

}  // namespace clrun
