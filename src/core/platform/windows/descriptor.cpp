#include "core/platform/descriptor.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <atomic>
#include <system_error>

#include "core/platform/disk.hpp"
#include "core/platform/windows/handles.hpp"

namespace clrun {
namespace {

OVERLAPPED at_offset(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return place;
}

constexpr size_t most_at_once = size_t{1} << 30;

}  // namespace

HANDLE handle_of(const Descriptor& file) {
  return file ? reinterpret_cast<HANDLE>(_get_osfhandle(file.get())) : INVALID_HANDLE_VALUE;
}

Descriptor descriptor_of(HANDLE handle) {
  return Descriptor(handle == INVALID_HANDLE_VALUE ? -1
                                                   : _open_osfhandle(reinterpret_cast<intptr_t>(handle), _O_NOINHERIT));
}

void require_call(bool succeeded, const char* doing) {
  if (succeeded) return;
  const std::error_condition cause = std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
  require_success(false, doing);
}

std::string unique_word() {
  static std::atomic<uint64_t> made = 0;
  return std::to_string(GetCurrentProcessId()) + "-" + std::to_string(made++);
}

Descriptor open_handle(const std::filesystem::path& path, DWORD access, DWORD creation, DWORD flags) {
  return descriptor_of(CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                   nullptr, creation, flags, nullptr));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) _close(number_);
}

Descriptor Descriptor::inherited(int index) {
  Descriptor file(first_inherited + index);
  SetHandleInformation(handle_of(file), HANDLE_FLAG_INHERIT, 0);
  return file;
}

// They reach it by its path.
void Descriptor::pass_to_children() const {}

std::string path_for_others(const Descriptor& file) { return path_of(file); }

Descriptor with_steady_number(Descriptor file) { return file; }

Descriptor duplicate(const Descriptor& file) {
  HANDLE second = nullptr;
  require_call(DuplicateHandle(GetCurrentProcess(), handle_of(file), GetCurrentProcess(), &second, 0, FALSE,
                               DUPLICATE_SAME_ACCESS),
               "open");
  return descriptor_of(second);
}

Descriptor memory_file(std::string_view contents) {
  Descriptor file = open_handle(temporary_folder() + "/clrun-" + unique_word(), GENERIC_READ | GENERIC_WRITE,
                                CREATE_ALWAYS, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
  require_call(file && write_at(file, 0, contents), "make a temporary file");
  return file;
}

size_t size_of(const Descriptor& file) {
  LARGE_INTEGER size{};
  require_call(GetFileSizeEx(handle_of(file), &size), "read");
  return static_cast<size_t>(size.QuadPart);
}

void resize(const Descriptor& file, size_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  require_call(SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end), "resize a file");
}

size_t read_at(const Descriptor& file, size_t offset, std::span<char> room) {
  size_t done = 0;
  for (DWORD size = 1; size > 0 && done < room.size(); done += size) {
    OVERLAPPED place = at_offset(offset + done);
    const auto wanted = static_cast<DWORD>(std::min(room.size() - done, most_at_once));
    require_call(ReadFile(handle_of(file), &room[done], wanted, &size, &place) || GetLastError() == ERROR_HANDLE_EOF,
                 "read");
  }
  return done;
}

bool write_at(const Descriptor& file, size_t offset, std::string_view bytes) {
  DWORD size = 0;
  for (size_t done = 0; done < bytes.size(); done += size) {
    OVERLAPPED place = at_offset(offset + done);
    if (!WriteFile(handle_of(file), &bytes[done], static_cast<DWORD>(std::min(bytes.size() - done, most_at_once)),
                   &size, &place))
      return false;
  }
  return true;
}

}  // namespace clrun
