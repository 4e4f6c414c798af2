#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/platform/descriptor.hpp"

namespace clrun {

/// The kinds of work in a case. Each piece of one has its own deadline.
enum class Work : uint8_t { start, device, build, data, sanitize, launch, check, widen, reference, trace, save, wait };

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

/// What a worker is doing. It tells its parent of each change, so this is known when it has hung or crashed.
struct Activity {
  Work work = Work::start;
  Note subject;  ///< What the work is about, such as a kernel's name.
  /// Set if it is part of other work: that of a reference or the other side of --against, the run in double, or a
  /// trace.
  std::optional<Work> aside;
  bool is_compiling = false;  ///< The driver is, within a launch.
  bool builds_copy = false;   ///< A checked copy may be building meanwhile.
  double since = 0;           ///< On the clock of now().
  double deadline = 0;        ///< The same; 0 for none.
  double allowed = 0;         ///< The seconds that gave the deadline.
  Note device;
  bool holds_gpu = false;
  Note warning;  ///< For the user to see at once.
  Note fault;    ///< Where a bad address lies.

  /// Waiting has no deadline.
  void begin(Work kind, std::string_view about, double seconds);

  /// "running the kernel blur"
  [[nodiscard]] std::string text() const;
};

// On one machine, it passes through a file. Writing is safe in a signal handler.
void write_activity(const Descriptor& file, const Activity& activity);
Activity read_activity(const Descriptor& file);

}  // namespace clrun
