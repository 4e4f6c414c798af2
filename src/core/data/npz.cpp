#include "core/data/npz.hpp"

#include <unzip.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/memory.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

constexpr size_t most_at_once = size_t{1} << 30;

/// Lets minizip read `bytes` or write `written` as its file.
struct ArchiveInMemory {
  std::string_view bytes;
  std::string written = {};
  uint64_t at = 0;

  zlib_filefunc64_def functions() {
    static constexpr auto self = [](void* file) -> ArchiveInMemory& { return *static_cast<ArchiveInMemory*>(file); };
    const auto read = [](void*, void* file, void* to, uLong size) -> uLong {
      ArchiveInMemory& own = self(file);
      size = static_cast<uLong>(own.at < own.bytes.size() ? own.bytes.copy(static_cast<char*>(to), size, own.at) : 0);
      own.at += size;
      return size;
    };
    const auto write = [](void*, void* file, const void* from, uLong size) -> uLong {
      self(file).written.replace(self(file).at, size, static_cast<const char*>(from), size);
      self(file).at += size;
      return size;
    };
    const auto seek = [](void*, void* file, ZPOS64_T offset, int origin) -> long {
      ArchiveInMemory& own = self(file);
      own.at = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? own.bytes.size()
                         : origin == ZLIB_FILEFUNC_SEEK_CUR ? own.at
                                                            : 0);
      return 0;
    };
    const auto succeed = [](void*, void*) { return 0; };
    return {[](void* file, const void*, int) { return file; },
            read,
            write,
            [](void*, void* file) -> ZPOS64_T { return self(file).at; },
            seek,
            succeed,
            succeed,
            this};
  }
};

}  // namespace

std::string npy_in_archive(std::string_view archive, const std::string& name) {
  ArchiveInMemory memory{archive};
  zlib_filefunc64_def functions = memory.functions();
  const std::unique_ptr<void, int (*)(void*)> zip(unzOpen2_64("", &functions), unzClose);
  if (!zip && archive.starts_with("PK\5\6")) refuse("the archive holds no array");
  if (!zip) refuse("{}", archive.starts_with("PK") ? "the archive is cut short or damaged" : "it is not a .npz file");
  Strings names;
  unz_file_info64 entry{};
  for (int found = unzGoToFirstFile(zip.get()); found == UNZ_OK; found = unzGoToNextFile(zip.get())) {
    std::array<char, UINT8_MAX + 1> text{};
    unzGetCurrentFileInfo64(zip.get(), &entry, text.data(), UINT8_MAX, nullptr, 0, nullptr, 0);
    if (const std::string_view file = text.data(); file.ends_with(".npy"))
      names.emplace_back(file.substr(0, file.size() - 4));
  }
  if (names.empty()) refuse("the archive holds no array");
  if (name.empty() && names.size() > 1)
    refuse("it holds the arrays {}; choose one by adding :{} to the path", join(names), names[0]);
  const std::string& chosen = name.empty() ? names[0] : name;
  if (!contains(names, chosen)) refuse("it has no array '{}'{}", name, suggestion(name, names));

  // Deflating never shrinks by more.
  constexpr size_t best_ratio = 1032;
  if (unzGoToFirstFile(zip.get()) != UNZ_OK || unzLocateFile(zip.get(), (chosen + ".npy").c_str(), 1) != UNZ_OK ||
      unzGetCurrentFileInfo64(zip.get(), &entry, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK ||
      (entry.compression_method != 0 && entry.compression_method != Z_DEFLATED) ||
      entry.uncompressed_size / best_ratio > archive.size() || unzOpenCurrentFile(zip.get()) != UNZ_OK)
    refuse("the archive is damaged, or packed in a way that NumPy does not write");
  require_memory(entry.uncompressed_size);
  std::string npy(entry.uncompressed_size, '\0');
  size_t done = 0;
  while (done < npy.size()) {
    const int size =
        unzReadCurrentFile(zip.get(), &npy[done], static_cast<unsigned>(std::min(npy.size() - done, most_at_once)));
    if (size <= 0) break;
    done += static_cast<size_t>(size);
  }
  if (unzCloseCurrentFile(zip.get()) != UNZ_OK || done < npy.size())
    refuse("the archive is damaged: the array '{}' fails its checksum", chosen);
  return npy;
}

std::string format_npz(std::string_view npy, bool deflates) {
  // The quickest level that shrinks a run of zeros as far as any.
  constexpr int level = 4;
  ArchiveInMemory memory;
  // With the headers, so that nothing is thrown through minizip.
  memory.written.reserve(npy.size() + npy.size() / 256 + 1024);
  zlib_filefunc64_def functions = memory.functions();
  zip_fileinfo facts{};
  facts.tmz_date.tm_mday = 1;
  zipFile zip = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &functions);
  zipOpenNewFileInZip64(zip, "arr_0.npy", &facts, nullptr, 0, nullptr, 0, nullptr, deflates ? Z_DEFLATED : 0,
                        deflates ? level : 0, npy.size() >= INT32_MAX ? 1 : 0);
  for (size_t at = 0; at < npy.size(); at += most_at_once)
    zipWriteInFileInZip(zip, &npy[at], static_cast<unsigned>(std::min(npy.size() - at, most_at_once)));
  const int status = zipClose(zip, nullptr);
  invariant(status == ZIP_OK, "an archive can be made in memory");
  return std::move(memory.written);
}

}  // namespace clrun
