#include "capture/spool/files.hpp"

#include <algorithm>
#include <filesystem>

#include "capture/spool/encoding.hpp"

namespace clrun::spool {
namespace {

namespace fs = std::filesystem;

/// The record comes after this many bytes, and each memory starts at a multiple.
constexpr size_t alignment = 128;
static_assert(sizeof(LaunchFile::Marks) <= alignment);

size_t aligned(size_t size) { return (size + alignment - 1) / alignment * alignment; }

size_t room_for(std::span<const Memory> memories) {
  size_t room = 0;
  for (const Memory& memory : memories) room += 2 * aligned(memory.bytes);
  return room;
}

template <class Record>
SharedFile file_with(const std::string& path, const Record& record, size_t room) {
  std::string bytes(alignment, '\0');
  encode(record, bytes);
  const std::string draft = path + ".draft";
  SharedFile file(draft, aligned(bytes.size()) + room);
  std::memcpy(file.bytes().data(), bytes.data(), bytes.size());
  fs::rename(draft, path);
  return file;
}

template <class Record>
Record record_in(const SharedFile& file) {
  Record record;
  std::string_view bytes =
      std::string_view(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()).substr(alignment);
  decode(bytes, record);
  return record;
}

}  // namespace

std::vector<uint64_t> numbers_in(const std::string& folder, std::string_view ending) {
  std::vector<uint64_t> numbers;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ending) numbers.push_back(std::stoull(entry.path().stem()));
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::string path_in(const std::string& folder, uint64_t number, std::string_view ending) {
  return (folder + "/" + std::to_string(number)).append(ending);
}

void write_program(const std::string& path, const Program& program) { file_with(path, program, 0); }

Program read_program(const std::string& path) { return record_in<Program>(SharedFile(path)); }

LaunchFile::LaunchFile(const std::string& path, Launch record)
    : launch_(std::move(record)), file_(file_with(path, launch_, room_for(launch_.memories))) {}

LaunchFile::LaunchFile(const std::string& path) : file_(path) { launch_ = record_in<Launch>(file_); }

std::span<std::byte> LaunchFile::contents(size_t memory, Side side) const {
  const size_t size = launch_.memories.at(memory).bytes;
  return file_.bytes().last(room_for(std::span(launch_.memories).subspan(memory))).subspan(side * aligned(size), size);
}

uint64_t bytes_of(const Launch& launch) {
  uint64_t bytes = 0;
  for (const Memory& memory : launch.memories) bytes += memory.bytes;
  return bytes;
}

}  // namespace clrun::spool
