#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// How a worker and its parent talk. Kernels and compilers print what they like, so results travel apart from that.
namespace clrun {

constexpr std::string_view worker_argument = "--worker";
/// The worker's end of a socket for requests and replies.
constexpr int channel_descriptor = 3;
/// A file that holds the worker's Activity.
constexpr int activity_descriptor = 4;

/// False if the other side is gone.
bool send_message(int descriptor, std::string_view message);
std::optional<std::string> receive_message(int descriptor);

/// Text of limited length that can be written from a signal handler.
class Note {
 public:
  void set(std::string_view text);
  [[nodiscard]] std::string get() const;

 private:
  std::array<char, 512> text_{};
};

/// What a worker is doing, in memory that it shares with its parent. Updating it costs no system call, and it is still
/// there when the worker has hung or crashed.
struct Activity {
  std::atomic<double> deadline;         ///< On the clock of now(); 0 for none.
  std::atomic<double> allowed;          ///< The seconds that gave the deadline.
  std::atomic<bool> holds_accelerator;  ///< Its driver then takes a tenth of a second to let the process go.
  Note doing;                           ///< "launching blur"
  Note if_late;                         ///< What it usually means if this does not end.
  Note device;
  Note fault;  ///< Where a bad address lies.
};

/// Maps the Activity in a file. It stays mapped until the pointer is dropped.
std::shared_ptr<Activity> map_activity(int descriptor);

}  // namespace clrun
