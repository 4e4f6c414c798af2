#include "core/platform/own_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "core/platform/descriptor.hpp"
#include "core/platform/pages.hpp"

namespace clrun {
namespace {

void write_all(const Descriptor& file, std::initializer_list<std::string_view> parts) {
  for (std::string_view rest : parts) {
    while (!rest.empty()) {
      const ssize_t written = write(file.get(), rest.data(), rest.size());
      if (written < 0 && errno == EINTR) continue;
      require_success(written >= 0, "write");
      rest.remove_prefix(static_cast<size_t>(written));
    }
  }
}

}  // namespace

void replace_file(const std::string& path, std::initializer_list<std::string_view> parts, Readers readers) {
  struct stat old {};
  const bool replaces = stat(path.c_str(), &old) == 0;
  // Renaming over a device or a pipe would replace it.
  if (replaces && !S_ISREG(old.st_mode)) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    require_success(static_cast<bool>(file), "open");
    return write_all(file, parts);
  }
  require_success(!replaces || access(path.c_str(), W_OK) == 0, "write");
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  const std::string draft = target.string() + "." + std::to_string(getpid()) + ".tmp";
  const mode_t mode = replaces || readers == Readers::owner ? 0600 : 0666;
  unlink(draft.c_str());
  Descriptor file(open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  const bool has_name = !file;
  if (has_name) file = Descriptor(open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  require_success(static_cast<bool>(file), "open");
  try {
    write_all(file, parts);
    if (replaces) {
      // Only root can keep another's file theirs. In another group, the old group's rights would go to strangers.
      const bool keeps_group = fchown(file.get(), old.st_uid, old.st_gid) == 0 ||
                               fchown(file.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
      fchmod(file.get(), old.st_mode & (keeps_group ? 0777U : 0707U));
    }
    require_success(
        has_name || linkat(AT_FDCWD, path_of(file).c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0, "link");
    require_success(rename(draft.c_str(), target.c_str()) == 0, "rename");
  } catch (const std::system_error&) {
    unlink(draft.c_str());
    throw;
  }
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

}  // namespace clrun
