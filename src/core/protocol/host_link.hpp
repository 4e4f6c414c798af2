#pragma once

#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/platform/descriptor.hpp"

// How clrun talks with its relay on another machine, through the standard input and output of ssh. The relay prints a
// greeting. It is then sent a Request and a Parcel, and sends Activities and at last the Reply. Meanwhile, it passes on
// the errands of its worker and their answers.
namespace clrun {

constexpr std::string_view relay_argument = "--relay";

/// It lets a greeting be told from whatever a login prints.
constexpr std::string_view greeting_start = "clrun relays for version ";
/// What follows that. Two programs for which it is the same understand each other.
std::string version_in_greeting();

// The first byte of a message, beside reply_mark and errand_mark. An empty one only shows that its sender is there.
constexpr char request_mark = 'Q';  ///< Alone, it is the relay's receipt for one.
constexpr char activity_mark = 'A';

class HostLink {
 public:
  /// After so long a silence, the connection is lost.
  static constexpr double patience = 20;

  HostLink(const Descriptor& from, const Descriptor& to) : from_(from), to_(to) {}
  HostLink(const HostLink&) = delete;
  HostLink& operator=(const HostLink&) = delete;
  ~HostLink() { end_.set_value(); }

  /// From now on the other end hears something every few seconds, however busy this one is.
  void start_signs_of_life();

  /// False if the connection is lost. Any thread may call it.
  bool send(std::string_view bytes);
  /// Nothing if the connection is lost.
  std::optional<std::string> receive();

 private:
  const Descriptor& from_;
  const Descriptor& to_;
  std::mutex sending_;
  std::promise<void> end_;
  std::future<void> signs_of_life_;
};

}  // namespace clrun
