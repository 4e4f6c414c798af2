#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "core/platform/descriptor.hpp"

namespace clrun {

/// The kinds of work in a case. Each piece of one has its own deadline.
enum class Work : uint8_t { start, device, build, data, launch, check, reference, save, wait };

struct WorkWords {
  std::string_view name;     ///< In a report's "stages".
  std::string_view doing;    ///< "building"
  std::string_view if_late;  ///< What it usually means if it does not end.
};
const WorkWords& words_for(Work work);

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
  std::atomic<Work> work;
  Note subject;  ///< What the work is about, such as a kernel's name.
  std::atomic<bool>
      for_reference;  ///< The work is a reference's, or that of the other side of --against, and not the job's own.
  std::atomic<double> deadline;  ///< On the clock of now(); 0 for none.
  std::atomic<double> allowed;   ///< The seconds that gave the deadline.
  Note device;
  std::atomic<bool> holds_gpu;
  Note warning;  ///< For the user to see at once. It is whole when `has_warning` is set.
  std::atomic<bool> has_warning;
  Note fault;  ///< Where a bad address lies.

  /// Waiting has no deadline.
  void begin(Work kind, std::string_view about, double seconds);
  /// Only the first of a case is kept.
  void warn(std::string_view text);
  /// "running the kernel blur"
  [[nodiscard]] std::string text() const;
};

/// Maps the Activity in a file. It stays mapped until the pointer is dropped.
std::shared_ptr<Activity> map_activity(const Descriptor& file);

}  // namespace clrun
