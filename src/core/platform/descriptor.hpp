#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clrun {

/// Throws std::system_error with errno unless a call `succeeded`. That is how all of this folder reports a failure.
void require_success(bool succeeded, const char* doing);

/// Owns an open file, folder, pipe or socket. Only this folder has a use for its number.
class Descriptor {
 public:
  /// A file that `is_temporary` is removed as it is closed, where the system would not do that.
  explicit Descriptor(int number = -1, bool is_temporary = false) : number_(number), is_temporary_(is_temporary) {}
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)), is_temporary_(other.is_temporary_) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    std::swap(is_temporary_, other.is_temporary_);
    return *this;
  }
  ~Descriptor();

  /// The number that a child knows the first of its `ProcessSetup::handles` by.
  static constexpr int first_inherited = 3;
  /// Takes over one of those, and keeps it from this process's own children.
  static Descriptor inherited(int index);
  void pass_to_children() const;

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
  bool is_temporary_;
};

/// A path by which this process can open a file or a folder again. On Linux it has no spaces.
std::string path_of(const Descriptor& file);
/// One by which this user's other processes can, too.
std::string path_for_others(const Descriptor& file);
/// The same file under a number, and so a path, that does not depend on what other threads have open.
Descriptor with_steady_number(Descriptor file);

Descriptor duplicate(const Descriptor& file);

/// A file that lasts for as long as it is open. On Linux it is in memory alone, and elsewhere a temporary one.
Descriptor memory_file(std::string_view contents = {});

size_t size_of(const Descriptor& file);
void resize(const Descriptor& file, size_t size);
// These two begin at an offset, wherever an earlier call ended. Writing is safe in a signal handler.
/// Returns how much of `room` the file has filled.
size_t read_at(const Descriptor& file, size_t offset, std::span<char> room);
bool write_at(const Descriptor& file, size_t offset, std::string_view bytes);
std::string contents_of(const Descriptor& file);

/// The two ends of a pipe or a socket: one to keep, and one for a child.
struct Ends {
  Descriptor kept, given;
};

/// The end that is kept reads, and never blocks.
Ends open_pipe();
/// What has come through a pipe so far, up to the size of `room`. At its end the pipe is closed.
std::string_view read_waiting(Descriptor& pipe, std::span<char> room);

/// Waits up to `seconds` until one can be read, or a signal comes. Closed ones are passed over.
bool await_readable(const std::vector<const Descriptor*>& descriptors, double seconds);

// These two give up when the other side is gone, or nothing has moved for `patience` seconds.
bool read_patiently(const Descriptor& stream, std::span<char> room, double patience);
bool write_patiently(const Descriptor& stream, std::string_view bytes, double patience);

}  // namespace clrun
