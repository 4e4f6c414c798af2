#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/platform/descriptor.hpp"

// How a worker and its parent talk. Kernels and compilers print what they like, so results travel apart from that.
namespace clrun {

constexpr std::string_view worker_argument = "--worker";
/// The worker's end of a socket for requests and replies.
constexpr int channel_descriptor = 3;
/// A file that holds the worker's Activity.
constexpr int activity_descriptor = 4;

/// False if the other side is gone.
bool send_message(const Descriptor& channel, std::string_view message);
std::optional<std::string> receive_message(const Descriptor& channel);

}  // namespace clrun
