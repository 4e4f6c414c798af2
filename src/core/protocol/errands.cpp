#include "core/protocol/errands.hpp"

#include <cstring>

#include "core/base/hash.hpp"
#include "core/protocol/wire.hpp"

// A note with files is followed by their blocks, each after its place, and then by an empty message.
namespace clrun {

void ErrandEnd::send(ErrandNote note, const FileList& files) {
  static const std::string zeros(size_t{64} << 10, '\0');
  for (const Descriptor* file : files) note.file_sizes.push_back(size_of(*file));
  send_(pack(note));
  if (files.empty()) return;
  std::string room = zeros;
  for (BlockPlace place{0, 0}; place.file < files.size(); ++place.file) {
    for (place.offset = 0; place.offset < note.file_sizes[place.file]; place.offset += room.size()) {
      const std::string_view block(room.data(), read_at(*files[place.file], place.offset, room));
      const auto known = digests_.find(place);
      if (known == digests_.end() ? !zeros.starts_with(block) : known->second != digest_of(block))
        send_(std::string(reinterpret_cast<const char*>(&place), sizeof place).append(block));
    }
  }
  send_("");
}

void ErrandEnd::receive_files(const ErrandNote& note, const FileList& files) {
  if (note.file_sizes.empty()) return;
  bool is_stored = true;
  for (size_t index = 0; index < note.file_sizes.size(); ++index) resize(*files.at(index), note.file_sizes[index]);
  for (std::string message; (message = receive_()).size() > sizeof(BlockPlace);) {
    BlockPlace place{};
    std::memcpy(&place, message.data(), sizeof place);
    const std::string_view block = std::string_view(message).substr(sizeof place);
    is_stored = is_stored && write_at(*files.at(place.file), place.offset, block);
    digests_[place] = digest_of(block);
  }
  if (!is_stored) raise(Status::error, "there is no room in memory for data from the other machine");
}

}  // namespace clrun
