#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clrun {

/// Throws std::system_error with errno unless a call `succeeded`. That is how all of this folder reports a failure.
void require_success(bool succeeded, const char* doing);

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  /// Takes over one that the parent process passed on, and keeps it from this one's own children.
  static Descriptor inherited(int number);

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

Descriptor open_folder(const std::string& path);
/// One that is always there, and in which no file can be put.
constexpr const char* folder_without_headers = "/proc";

/// The two ends of a pipe or a socket: one to keep, and one for a child.
struct Ends {
  Descriptor near, far;
};

/// The near end reads, and never blocks.
Ends open_pipe();
/// What has come through a pipe so far, up to the size of `room`. At its end the pipe is closed.
std::string_view read_waiting(Descriptor& pipe, std::span<char> room);

Ends open_socket();
// Both move all the bytes, and are false if the other side is gone.
bool send_bytes(const Descriptor& socket, std::string_view bytes);
bool receive_bytes(const Descriptor& socket, std::span<char> room);

/// Which descriptors can be read, after waiting up to `seconds` for any. Nothing if a signal came. -1 never can.
std::optional<std::vector<bool>> await_readable(std::span<const int> numbers, double seconds);

}  // namespace clrun
