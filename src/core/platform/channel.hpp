#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/platform/descriptor.hpp"

// Messages between two processes. Each is its length in 8 bytes and then its bytes, and can take an open file along.
namespace clrun {

constexpr uint64_t longest_message = uint64_t{1} << 32;

Ends open_channel();

struct Message {
  std::string bytes;
  Descriptor file;
};

/// False if the other side is gone.
bool send_message(const Descriptor& channel, std::string_view bytes, const Descriptor& file = Descriptor());
/// Nothing if the other side is gone.
std::optional<Message> receive_message(const Descriptor& channel);

}  // namespace clrun
