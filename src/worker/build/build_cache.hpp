#pragma once

#include "core/base/clock.hpp"
#include "worker/build/user_program.hpp"

namespace clrun {

/// The programs that a worker has built on one device, by their text and their headers, so that none can be stale.
class BuildCache {
 public:
  explicit BuildCache(Device& device) : device_(device) {}

  std::shared_ptr<UserProgram> build(Source source, BuildSettings settings, const std::vector<Question>& expected);
  /// Only starts what build() will finish. Null for a source whose build cannot go on beside other work.
  std::shared_ptr<UserProgram> start(Source source, BuildSettings settings, const std::vector<Question>& expected);
  [[nodiscard]] const Device& device() const { return device_; }

  /// From here on, a program whose headers are not all known is built again, since they may have changed.
  void start_case();
  /// From here on, a program with variables of its own is built again, so that they start afresh.
  void start_run() { ++run_; }
  /// Whether that has been so. Each time takes another text, which only a new worker finds in the cache.
  [[nodiscard]] bool have_kept_state() const { return stateful_builds_ > 0; }

 private:
  struct Entry {
    std::shared_ptr<UserProgram> program;
    /// Its places are right only for a source with the same lines.
    std::optional<Error> failure;
    std::vector<Source::Line> failed_lines;
    bool keeps_state = false;
    uint64_t run = 0;
  };

  /// Adds to the options what tells one source from another.
  Entry& entry_for(const Source& source, BuildSettings& settings);

  Device& device_;
  std::map<std::string, Entry> built_;
  double case_stamp_ = now();
  uint64_t run_ = 0;
  uint64_t stateful_builds_ = 0;
};

}  // namespace clrun
