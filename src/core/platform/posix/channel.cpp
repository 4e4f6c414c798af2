#include "core/platform/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "core/platform/posix/differences.hpp"

namespace clrun {
namespace {

struct alignas(cmsghdr) RoomForFile {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

/// Repeats a call that may move fewer bytes than it is asked to, until all have moved.
bool move_all(std::span<char> bytes, const auto& move) {
  while (!bytes.empty()) {
    iovec piece{bytes.data(), bytes.size()};
    msghdr header{};
    header.msg_iov = &piece;
    header.msg_iovlen = 1;
    const ssize_t moved = move(header);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    if (moved > 0) bytes = bytes.subspan(static_cast<size_t>(moved));
  }
  return true;
}

}  // namespace

Ends open_channel() { return private_sockets(); }

bool send_message(const Descriptor& channel, std::string_view bytes, const Descriptor& file) {
  const uint64_t size = bytes.size();
  std::string whole = std::string(reinterpret_cast<const char*>(&size), sizeof size).append(bytes);
  RoomForFile room;
  return move_all(whole, [&](msghdr& header) {
    if (const int number = file.get(); file && header.msg_iov->iov_base == whole.data()) {
      header.msg_control = room.bytes.data();
      header.msg_controllen = sizeof room.bytes;
      cmsghdr& part = *CMSG_FIRSTHDR(&header);
      part.cmsg_level = SOL_SOCKET;
      part.cmsg_type = SCM_RIGHTS;
      part.cmsg_len = CMSG_LEN(sizeof number);
      std::memcpy(CMSG_DATA(&part), &number, sizeof number);
    }
    return sendmsg(channel.get(), &header, MSG_NOSIGNAL);
  });
}

std::optional<Message> receive_message(const Descriptor& channel) {
  Message message;
  RoomForFile room;
  const auto receive = [&](msghdr& header) {
    header.msg_control = room.bytes.data();
    header.msg_controllen = sizeof room.bytes;
    const ssize_t size = recvmsg(channel.get(), &header, private_receipt);
    if (const cmsghdr* part = size > 0 ? CMSG_FIRSTHDR(&header) : nullptr) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(part), sizeof number);
      message.file = Descriptor(number);
    }
    return size;
  };
  uint64_t size = 0;
  if (!move_all({reinterpret_cast<char*>(&size), sizeof size}, receive) || size > longest_message) return std::nullopt;
  message.bytes.resize(size);
  return move_all(message.bytes, receive) ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace clrun
