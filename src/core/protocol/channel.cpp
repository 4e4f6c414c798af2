#include "core/protocol/channel.hpp"

#include <cstdint>

namespace clrun {

bool send_message(const Descriptor& channel, std::string_view message) {
  const uint64_t size = message.size();
  return send_bytes(channel, std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message));
}

std::optional<std::string> receive_message(const Descriptor& channel) {
  constexpr uint64_t longest = uint64_t{1} << 32;
  uint64_t size = 0;
  if (!receive_bytes(channel, {reinterpret_cast<char*>(&size), sizeof size}) || size > longest) return std::nullopt;
  std::string message(size, '\0');
  return receive_bytes(channel, message) ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace clrun
