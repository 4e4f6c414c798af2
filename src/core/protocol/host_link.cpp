#include "core/protocol/host_link.hpp"

#include "core/base/hash.hpp"
#include "core/protocol/request.hpp"
#include "core/protocol/version.hpp"
#include "core/protocol/wire.hpp"

namespace clrun {

std::string version_in_greeting() {
  // Builds from between two releases have the same number, but seldom messages of the same shape.
  Reply reply;
  reply.outcome.checks.emplace_back();
  reply.outcome.launches.emplace_back();
  reply.devices.emplace_back();
  return fmt::format("{} ({:04x})", version(), digest_of(pack(Request()) + pack(reply)) >> 48U);
}

void HostLink::start_signs_of_life() {
  signs_of_life_ = std::async(std::launch::async, [this, end = end_.get_future()] {
    while (end.wait_for(std::chrono::seconds(2)) == std::future_status::timeout && send("")) {
    }
  });
}

bool HostLink::send(std::string_view bytes) {
  const auto size = static_cast<uint32_t>(bytes.size());
  const std::scoped_lock lock(sending_);
  return write_patiently(to_, std::string(reinterpret_cast<const char*>(&size), sizeof size).append(bytes), patience);
}

std::optional<std::string> HostLink::receive() {
  constexpr uint32_t longest = 1U << 29;
  uint32_t size = 0;
  if (!read_patiently(from_, {reinterpret_cast<char*>(&size), sizeof size}, patience) || size > longest)
    return std::nullopt;
  std::string bytes(size, '\0');
  return read_patiently(from_, bytes, patience) ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace clrun
