#include "core/platform/channel.hpp"

#include <cstdint>

#include "core/platform/windows/handles.hpp"

// A message with a file has the top bit of its length set. After the length come the sender's id and a handle of its
// own, which the receiver takes away from it.
namespace clrun {
namespace {

constexpr uint64_t has_file = uint64_t{1} << 63;

struct SentFile {
  uint64_t process;
  HANDLE handle;
};

bool read_all(const Descriptor& channel, void* start, size_t size) {
  for (std::span<char> rest(static_cast<char*>(start), size); !rest.empty();) {
    const size_t moved = read_some(channel, rest);
    if (moved == 0) return false;
    rest = rest.subspan(moved);
  }
  return true;
}

Descriptor take_file(const SentFile& sent) {
  HANDLE sender = OpenProcess(PROCESS_DUP_HANDLE, FALSE, static_cast<DWORD>(sent.process));
  HANDLE own = INVALID_HANDLE_VALUE;
  DuplicateHandle(sender, sent.handle, GetCurrentProcess(), &own, 0, FALSE,
                  DUPLICATE_SAME_ACCESS | DUPLICATE_CLOSE_SOURCE);
  CloseHandle(sender);
  return descriptor_of(own);
}

}  // namespace

Ends open_channel() { return open_named_pipe(PIPE_ACCESS_DUPLEX); }

bool send_message(const Descriptor& channel, std::string_view bytes, const Descriptor& file) {
  const uint64_t size = bytes.size() | (file ? has_file : 0);
  std::string whole(reinterpret_cast<const char*>(&size), sizeof size);
  if (SentFile sent{GetCurrentProcessId(), nullptr}; file) {
    DuplicateHandle(GetCurrentProcess(), handle_of(file), GetCurrentProcess(), &sent.handle, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    whole.append(reinterpret_cast<const char*>(&sent), sizeof sent);
  }
  for (std::string_view rest = whole.append(bytes); !rest.empty();) {
    const size_t moved = write_some(channel, rest);
    if (moved == 0) return false;
    rest.remove_prefix(moved);
  }
  return true;
}

std::optional<Message> receive_message(const Descriptor& channel) {
  uint64_t size = 0;
  SentFile sent{};
  if (!read_all(channel, &size, sizeof size) || (size & ~has_file) > longest_message) return std::nullopt;
  if ((size & has_file) != 0 && !read_all(channel, &sent, sizeof sent)) return std::nullopt;
  Message message{std::string(size & ~has_file, '\0'), (size & has_file) != 0 ? take_file(sent) : Descriptor()};
  return read_all(channel, message.bytes.data(), message.bytes.size()) ? std::optional(std::move(message))
                                                                       : std::nullopt;
}

}  // namespace clrun
