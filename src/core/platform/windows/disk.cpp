#include "core/platform/disk.hpp"

#include <array>
#include <cstdlib>

#include "core/platform/library.hpp"
#include "core/platform/own_disk.hpp"
#include "core/platform/windows/handles.hpp"

// It needs windows.h to be there.
#include <aclapi.h>

namespace clrun {
namespace {

namespace fs = std::filesystem;

uint64_t joined(DWORD high, DWORD low) { return uint64_t{high} << 32U | low; }

/// Under Wine the driver may be one of Linux, which knows the files of drive Z by their paths alone.
std::string for_any_driver(const fs::path& path) {
  static const bool is_under_wine =
      load_function("ntdll.dll", "wine_get_version") != nullptr && fs::current_path().root_name() == "Z:";
  return (is_under_wine && path.root_name() == "Z:" ? "/" / path.relative_path() : path).generic_string();
}

std::string bytes_of(PSID user) { return {static_cast<const char*>(user), GetLengthSid(user)}; }

/// Empty if it cannot be told.
std::string owner_of(const std::string& path) {
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR whole = nullptr;
  GetNamedSecurityInfoW(fs::path(path).c_str(), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr, nullptr,
                        nullptr, &whole);
  std::string bytes = owner != nullptr ? bytes_of(owner) : "";
  LocalFree(whole);
  return bytes;
}

/// This process's user, or whom its new files belong to. Both answers start with a pointer to that.
std::string own_identity(TOKEN_INFORMATION_CLASS which) {
  std::array<PSID, 32> answer{};
  DWORD size = 0;
  require_call(GetTokenInformation(GetCurrentProcessToken(), which, answer.data(), sizeof answer, &size),
               "tell the user");
  return bytes_of(answer[0]);
}

class LocalDisk : public OwnDisk {
 public:
  FileFacts facts_of(const std::string& path) override {
    constexpr int64_t ticks_before_1970 = 116'444'736'000'000'000;
    const Descriptor file = open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    BY_HANDLE_FILE_INFORMATION told{};
    if (GetFileType(handle_of(file)) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle_of(file), &told))
      return {};
    const bool is_folder = (told.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    const auto ticks =
        static_cast<int64_t>(joined(told.ftLastWriteTime.dwHighDateTime, told.ftLastWriteTime.dwLowDateTime));
    return {!is_folder,
            is_folder,
            joined(told.nFileSizeHigh, told.nFileSizeLow),
            100 * (ticks - ticks_before_1970),
            told.dwVolumeSerialNumber,
            joined(told.nFileIndexHigh, told.nFileIndexLow)};
  }

  std::string real_path(const std::string& path) override {
    std::error_code ignored;
    fs::path whole = fs::absolute(path.empty() ? "." : path, ignored).lexically_normal();
    if (!whole.has_filename() && whole.has_relative_path()) whole = whole.parent_path();
    // The standard library here follows no links, and leaves letter case as it was typed.
    const Descriptor file = open_handle(whole, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (const std::string found = path_of(file); !found.empty()) return found;
    if (!whole.has_relative_path()) return for_any_driver(whole);
    return (real_path(whole.parent_path().string()) / whole.filename()).generic_string();
  }

  Descriptor open(const std::string& path) override {
    Descriptor file = open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    require_call(static_cast<bool>(file), "open");
    return file;
  }
};

}  // namespace

std::string path_of(const Descriptor& file) {
  std::wstring path(size_t{1} << 15, L'\0');
  path.resize(GetFinalPathNameByHandleW(handle_of(file), path.data(), static_cast<DWORD>(path.size()), 0));
  if (path.starts_with(LR"(\\?\UNC\)")) path.replace(0, 7, LR"(\)");
  if (path.starts_with(LR"(\\?\)")) path.erase(0, 4);
  return for_any_driver(path);
}

Disk& local_disk() {
  static LocalDisk disk;
  return disk;
}

// Who may read a file follows from its folder.
Draft::Draft(const std::string& path, Readers /*readers*/) {
  file_ = open_handle(path, GENERIC_WRITE, OPEN_EXISTING);
  require_call(file_ || GetLastError() == ERROR_FILE_NOT_FOUND, "write");
  if (file_ && GetFileType(handle_of(file_)) != FILE_TYPE_DISK) return;
  target_ = local_disk().real_path(path);
  name_ = target_ + "." + unique_word() + ".tmp";
  file_ = open_handle(name_, GENERIC_WRITE, CREATE_ALWAYS);
  has_name_ = static_cast<bool>(file_);
  require_call(has_name_, "open");
}

Draft::~Draft() {
  if (has_name_) DeleteFileW(fs::path(name_).c_str());
}

void Draft::put_in_place() {
  if (target_.empty()) return;
  file_ = Descriptor();
  // A virus scanner holds a file open for a moment after it has been written.
  for (int tries = 1; !MoveFileExW(fs::path(name_).c_str(), fs::path(target_).c_str(), MOVEFILE_REPLACE_EXISTING);
       ++tries) {
    require_call(tries < 20, "rename");
    Sleep(50);
  }
  has_name_ = false;
}

void fill_draft(const Descriptor& file, FileParts parts) {
  size_t offset = 0;
  for (const std::string_view part : parts) {
    require_call(write_at(file, offset, part), "write");
    offset += part.size();
  }
}

// The folders for temporary files and caches lie in the user's profile, which no other user can enter.
void make_private_folder(const std::string& path) { fs::create_directory(path); }

bool is_own(const std::string& path) {
  const std::string owner = owner_of(path);
  return owner == own_identity(TokenUser) || owner == own_identity(TokenOwner);
}

bool have_same_owner(const std::string& a, const std::string& b) { return owner_of(a) == owner_of(b); }

std::string temporary_folder() { return local_disk().real_path(fs::temp_directory_path().string()); }

std::string folder_for_caches() {
  const char* own = std::getenv("LOCALAPPDATA");
  return own != nullptr ? own : temporary_folder();
}

bool is_system_file(std::string_view /*path*/) { return false; }

}  // namespace clrun
