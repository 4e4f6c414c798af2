#include "core/data/npz.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/memory.hpp"
#include "core/base/text.hpp"

namespace clrun {
namespace {

constexpr std::string_view local_mark = "PK\3\4";
constexpr std::string_view central_mark = "PK\1\2";
constexpr std::string_view end_mark = "PK\5\6";
constexpr std::string_view zip64_locator_mark = "PK\6\7";
/// In a field of 4 bytes, this says that the value is among the ZIP64 fields.
constexpr uint64_t too_large = 0xFFFF'FFFF;
constexpr uint64_t deflated = 8;

std::string_view part_of(std::string_view bytes, uint64_t at, uint64_t size) {
  if (at > bytes.size() || size > bytes.size() - at) refuse("the archive is cut short or damaged");
  return bytes.substr(at, size);
}

uint64_t number_at(std::string_view bytes, uint64_t at, size_t size) {
  uint64_t number = 0;
  std::memcpy(&number, part_of(bytes, at, size).data(), size);
  return number;
}

struct Entry {
  std::string name;
  uint64_t method = 0;
  uint64_t checksum = 0;
  uint64_t size = 0;
  uint64_t packed_size = 0;
  uint64_t offset = 0;
};

void read_zip64_fields(std::string_view extra, Entry& entry) {
  for (size_t at = 0; at + 4 <= extra.size(); at += 4 + number_at(extra, at + 2, 2)) {
    if (number_at(extra, at, 2) != 1) continue;
    size_t next = at + 4;
    for (uint64_t* field : {&entry.size, &entry.packed_size, &entry.offset}) {
      if (*field == too_large) *field = number_at(extra, std::exchange(next, next + 8), 8);
    }
  }
}

std::vector<Entry> arrays_in(std::string_view archive) {
  const size_t end = archive.rfind(end_mark);
  if (end == std::string_view::npos)
    refuse("{}", archive.starts_with(local_mark) ? "the archive is cut short" : "it is not a .npz file");
  uint64_t at = number_at(archive, end + 16, 4);
  if (end >= 20 && archive.substr(end - 20).starts_with(zip64_locator_mark))
    at = number_at(part_of(archive, number_at(archive, end - 12, 8), 56), 48, 8);
  std::vector<Entry> entries;
  while (part_of(archive, at, 4) == central_mark) {
    const std::string_view record = archive.substr(at);
    const std::string_view name = part_of(record, 46, number_at(record, 28, 2));
    const std::string_view extra = part_of(record, 46 + name.size(), number_at(record, 30, 2));
    Entry entry{.name = std::string(name.substr(0, name.size() - std::min<size_t>(name.size(), 4))),
                .method = number_at(record, 10, 2),
                .checksum = number_at(record, 16, 4),
                .size = number_at(record, 24, 4),
                .packed_size = number_at(record, 20, 4),
                .offset = number_at(record, 42, 4)};
    read_zip64_fields(extra, entry);
    if (name.ends_with(".npy")) entries.push_back(entry);
    at += 46 + name.size() + extra.size() + number_at(record, 32, 2);
  }
  return entries;
}

std::string inflate_all(std::string_view packed, size_t size) {
  // Deflating never shrinks by more.
  constexpr size_t best_ratio = 1032;
  if (size / best_ratio > packed.size()) refuse("the archive is damaged");
  require_memory(size);
  std::string bytes(size, '\0');
  z_stream stream{};
  int status = inflateInit2(&stream, -MAX_WBITS);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  while (status == Z_OK) {
    stream.avail_in = static_cast<uInt>(std::min<size_t>(packed.size() - stream.total_in, UINT32_MAX));
    stream.avail_out = static_cast<uInt>(std::min<size_t>(size - stream.total_out, UINT32_MAX));
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return bytes;
}

uint64_t checksum_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Each number in as many bytes as go with it.
std::string fields(std::initializer_list<std::pair<uint64_t, size_t>> numbers) {
  std::string bytes;
  for (const auto& [number, size] : numbers) bytes.append(reinterpret_cast<const char*>(&number), size);
  return bytes;
}

}  // namespace

NpzArray::NpzArray(std::string_view archive, const std::string& name) {
  const std::vector<Entry> entries = arrays_in(archive);
  if (entries.empty()) refuse("the archive holds no array");
  if (name.empty() && entries.size() > 1)
    refuse("it holds the arrays {}; choose one by adding :{} to the path", join(names_of(entries)), entries[0].name);
  const Entry* entry = name.empty() ? entries.data() : find_named(entries, name);
  if (entry == nullptr) refuse("it has no array '{}'{}", name, suggestion(name, names_of(entries)));
  if (entry->method != 0 && entry->method != deflated) refuse("the array is packed in a way that NumPy does not write");

  const std::string_view header = part_of(archive, entry->offset, 30);
  stored_ =
      part_of(archive, entry->offset + 30 + number_at(header, 26, 2) + number_at(header, 28, 2), entry->packed_size);
  if (entry->method == deflated) inflated_ = inflate_all(stored_, entry->size);
  if (checksum_of(bytes()) != entry->checksum)
    refuse("the archive is damaged: the array '{}' fails its checksum", entry->name);
}

std::string format_npz(std::string_view npy) {
  const std::string name = "arr_0.npy";
  if (npy.size() + 64 >= too_large)
    refuse("{} is too large for a .npz file of clrun's; save it as .npy", bytes_text(npy.size()));
  // The version needed, flags, method, time, a date of 1980-01-01, the checksum, both sizes and the two lengths.
  const std::string common = fields(
      {{20, 2}, {0, 6}, {0x21, 2}, {checksum_of(npy), 4}, {npy.size(), 4}, {npy.size(), 4}, {name.size(), 2}, {0, 2}});
  std::string archive = fmt::format("{}{}{}{}", local_mark, common, name, npy);
  const std::string directory =
      fmt::format("{}{}{}{}{}", central_mark, fields({{20, 2}}), common, std::string(14, '\0'), name);
  const std::string end = fields({{0, 4}, {1, 2}, {1, 2}, {directory.size(), 4}, {archive.size(), 4}, {0, 2}});
  return archive.append(directory).append(end_mark).append(end);
}

}  // namespace clrun
